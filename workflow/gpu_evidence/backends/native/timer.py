"""Plays one timing step in wgpu. `page/player/timer.js` is its twin for the browser."""

import random
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from ...evidence.arrays import Arrays
from ...evidence.record import Timed
from ...program import schema
from ...timing.protocol import BATCHING, Pace
from ...timing.samples import FIRST_STAMP, probes_name
from ...timing.sampling import calibrate, take_probes, take_samples
from .calls import Calls
from .stopwatch import Stopwatch


class Timer:
    def __init__(
        self,
        calls: Calls,
        step: schema.Time,
        period_ns: float | None,
        read: Callable[[list[schema.Read]], None],
    ) -> None:
        self._calls, self._step, self._period_ns, self._read = calls, step, period_ns, read
        self._arms = [*step.variants, step.twin or step.variants[0]]
        self._stopwatch = Stopwatch(calls, step.stamps if period_ns else 0, step.batched)
        self._spacers: list[object] = []
        self.count = len(step.variants)
        self.legal: Sequence[int] = range(self.count)
        self.moved = set(step.moves)
        self.refusals: dict[str, Exception] = {}
        calls.run(step.save)

    def run(self, pace: Pace) -> tuple[Timed, Arrays]:
        step = self._step
        self.legal = [index for index in range(self.count) if self._can_run(index)]
        table, warmups, probes = np.empty((0, FIRST_STAMP), np.uint64), 0, []
        if self.legal:
            if 0 in self.legal:
                self._calls.run(step.twin_filling)
            repeats = 1
            if step.batched:
                on_cpu = step.timed.quantity == "encode"
                repeats = calibrate(self, pace, self._period_ns or 1, step.most_repeats, on_cpu)
            table, warmups = take_samples(self, pace, repeats)
            probes = [row for index in self.legal for row in self.probe(index, repeats, pace)]
        self.close()
        arrays = {step.name: table}
        if probes:
            arrays[probes_name(step.name)] = np.array(probes, np.uint64)
        named = zip(step.timed.variants, step.variants, strict=True)
        carried = {declared.name: each.probe.carried for declared, each in named if each.probe}
        return replace(
            step.timed, warmups=warmups, blocks=pace.blocks, carried=carried, refused={}
        ), arrays

    def sample(self, arm: int, repeats: int) -> list[int]:
        return self._stopwatch.sample(self._arms[arm], repeats)

    def move(self) -> None:
        """In a new order and with new gaps, so that no variant keeps a lucky place."""
        calls, moves, spacers = self._calls, self._step.moves, []
        self._stopwatch.forget()
        calls.release(self._step.holders)
        for handle in random.sample(list(moves), len(moves)):
            gap = 256 * random.randint(1, int(BATCHING["largest_gap"]) // 256)
            spacers.append(calls.device.create_buffer(size=gap, usage="STORAGE|COPY_SRC|COPY_DST"))
            calls.run(moves[handle])
            calls.replace(handle, schema.MOVED)
        self._spacers = spacers

    def before_last(self, variant: int) -> None:
        self._calls.run(self._step.variants[variant].restore)

    def after_last(self, variant: int) -> None:
        self._read(self._step.variants[variant].reads)

    def probe(self, variant: int, repeats: int, pace: Pace) -> list[list[int]]:
        probe = self._step.variants[variant].probe
        if not probe or repeats == 1 or not self._period_ns:
            return []
        self._calls.run(probe.keep_fresh)
        self.sample(variant, repeats)
        self._calls.run(probe.keep_used)
        samplers = [partial(self._stopwatch.sample, side) for side in (probe.fresh, probe.used)]
        rows = take_probes(variant, samplers, min(repeats, probe.most_repeats), pace)
        self._stopwatch.forget()
        self._calls.release(probe.spares)
        return rows

    def close(self) -> None:
        self._spacers = []
        self._stopwatch.close()

    def _can_run(self, index: int) -> bool:
        """One that WebGPU refuses is left out. Its outputs are still read, as they stand."""
        variant = self._step.variants[index]
        try:
            if self._step.batched:
                self.sample(index, 1)
            else:
                self._stopwatch.prepare(variant)
        except Exception as error:
            self.refusals[self._step.timed.variants[index].name] = error
            self.before_last(index)
            self.after_last(index)
            return False
        return True
