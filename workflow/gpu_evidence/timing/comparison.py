"""The result of one `Compare` step."""

from collections.abc import Mapping
from functools import cached_property
from math import comb

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..evidence.record import Timed
from ..evidence.summary import SOFTWARE_NOTE, Timing, VariantTime
from .description import clock_step
from .estimate import Times, median_interval
from .repeats import unequal_repeats
from .samples import Samples
from .sentences import with_sentence
from .verdict import CONTRADICTED, Control, Method, judge_times, without_verdict

# A page's wall clock is rounded to 100 µs at each of its three readings.
_WALL_SLACK_NS = 300e3
_WALL_SLACK_FACTOR = 1.05
# A long wait with next to no GPU time in it is a broken clock, as on lavapipe after a render
# pass. A real GPU may idle while the driver works, so it is given far more room.
_LONG_WAIT_NS = 10e6
_LEAST_BUSY_SOFTWARE, _LEAST_BUSY_HARDWARE = 0.02, 0.001
# The most that equal variants were seen to differ by throughout a run on an H100: with their
# buffers moving (pipelines, for one, stay where they are), and in records whose buffers stayed.
_WHEN_MOVED, _WHEN_UNMOVED = 0.004, 0.022
_UNMOVED_NOTE = "Its buffers were not moved, so the interval is widened by 2.2%. Measure it again."


class Comparison:
    """What a `Compare` step measured, from `run[case].comparison(name)`.

    `variants` lists their names, and `repeats` is how often each sample repeated the work.
    """

    def __init__(
        self,
        name: str,
        samples: Samples,
        timed: Timed,
        software: bool,
        probes: NDArray[np.uint64] | None = None,
    ) -> None:
        self.name = name
        self.variants = [variant.name for variant in timed.variants]
        self.margin = timed.margin or 0.01
        self.repeats = int(samples.repeats[-1]) if len(samples.repeats) else 1
        self._samples, self._timed, self._software = samples, timed, software
        self._measured = np.arange(len(samples.arm)) >= timed.warmups
        self._spans: Times | None = None
        self._contradicted = False
        if timed.quantity == "encode":
            self._spans, self._step = samples.encode_ns.astype(float), clock_step(samples.encode_ns)
        else:
            self._step = samples.clock_step_ns
            if samples.pass_ns is not None:
                self._contradicted = self._contradicts_wall_time(samples.pass_ns[:, 0])
                self._spans = None if self._contradicted else samples.pass_ns[:, 0]
        self.excluded = {
            name: f"{name} was refused: {' '.join(why.split())}"
            for name, why in timed.refused.items()
        }
        """The variants that get no verdict, each with the reason."""
        if probes is not None and self._spans is not None:
            medians = {variant: self.time(variant).median_ns or 0 for variant in self.variants}
            self.excluded |= unequal_repeats(probes, timed, samples.period_ns, medians, self._step)

    def exclude(self, reasons: Mapping[str, str]) -> None:
        self.excluded = {**reasons, **self.excluded}

    def spans(self, arm: int) -> Times | None:
        """Whole batches in ns, by round. The arm after the last variant is the A/A control.

        That takes the first variant's place in half of the blocks, and counts as the first too.
        """
        rows = self._rows(arm)
        return None if self._spans is None or not rows.any() else self._spans[rows]

    def time(self, variant: str) -> VariantTime:
        """The variant's median times for one repeat, and its throughput.

        The result has `median_ns`, its interval `low_ns` to `high_ns`, the CPU's `encode_ns` and
        `wait_ns`, `items_per_second` and `bytes_per_second`. What was not measured is None.
        """
        arm = self.variants.index(variant)
        declared, spans, rows = self._timed.variants[arm], self.spans(arm), self._rows(arm)
        time = VariantTime(variant, None, unit=declared.unit)
        if rows.any() and self._timed.quantity in ("gpu", "encode"):
            cpu = self._samples.encode_ns[rows], self._samples.wait_ns[rows]
            encode, wait = (float(np.median(ns)) / self.repeats for ns in cpu)
            time = replace(time, encode_ns=encode, wait_ns=wait)
        if spans is None:
            return time
        median = float(np.median(spans)) / self.repeats
        low, high = median_interval(spans / self.repeats, self._timed.blocks)
        items, size = (
            1e9 * amount / median if amount and median else None
            for amount in (declared.items, declared.bytes)
        )
        time = replace(time, median_ns=median, low_ns=low, high_ns=high)
        return replace(time, items_per_second=items, bytes_per_second=size)

    def timing(self, first: str, second: str | None = None) -> Timing:
        """`second` against `first`, beside the A/A control of the comparison's first variant."""
        names = [first] if second is None else [first, second]
        arms = [self.variants.index(name) for name in names]
        spans = {name: self.spans(arm) for name, arm in zip(names, arms, strict=True)}
        method = self._method()
        timing = replace(
            judge_times(self.name, spans, method, self._control),
            name=self.name if len(self.variants) <= 2 else f"{self.name}: {second} against {first}",
            rounds=int(self._rows(arms[0]).sum()),
            variants=[self.time(name) for name in names],
            quantity=self._timed.quantity,
            repeats=self.repeats,
            reset_inside=any(self._timed.variants[arm].resets for arm in arms),
            note=_UNMOVED_NOTE if method.unvaried == _WHEN_UNMOVED else "",
        )
        if self._software:
            timing = replace(timing, note=SOFTWARE_NOTE)
        if reason := next((self.excluded[name] for name in names if name in self.excluded), None):
            times = [
                VariantTime(time.name, None) if time.name in self.excluded else time
                for time in timing.variants
            ]
            return without_verdict(replace(timing, variants=times), reason)
        return (
            without_verdict(timing, CONTRADICTED) if self._contradicted else with_sentence(timing)
        )

    def timings(self) -> list[Timing]:
        """Every variant against the first, or if that one is excluded, the first that is not."""
        right = [name for name in self.variants if name not in self.excluded]
        first = right[0] if len(right) > 1 else self.variants[0]
        others = [name for name in self.variants if name != first]
        return [self.timing(first, other) for other in others] or [self.timing(first)]

    def _method(self) -> Method:
        unvaried = 0.0
        if self._timed.quantity in ("gpu", "host") and not self._software:
            unvaried = _WHEN_MOVED if self._timed.blocks else _WHEN_UNMOVED
        pairs = max(comb(len(set(self.variants) - set(self.excluded)), 2), 1)
        return Method(self.margin, self._step_of_sums(), self._timed.blocks, True, pairs, unvaried)

    def _step_of_sums(self) -> float | None:
        """The step that would round the shortest sample as badly as the worst sum is rounded."""
        counts = [variant.spans or 1 for variant in self._timed.variants]
        if not self._step or max(counts) == 1:
            return self._step
        sums = [(self.spans(arm), count) for arm, count in enumerate(counts)]
        medians = [(max(float(np.median(ns)), 1), n) for ns, n in sums if ns is not None]
        shares = (self._step * count / median for median, count in medians)
        return max(shares, default=0) * min(medians, default=(0, 0))[0] or self._step

    @cached_property
    def _control(self) -> Control | None:
        first, twin, sizes = self.spans(0), len(self.variants), self._timed.blocks
        if first is None:
            return None
        if not sizes:
            again = self.spans(twin)
            return None if again is None or len(again) < 2 else Control(first, again)
        # The two are timed in different blocks, so a rival's rounds take out what drifts.
        rival = next((s for arm in range(1, twin) if (s := self.spans(arm)) is not None), None)
        if rival is not None and rival.min() > 0:
            first = first * np.median(rival) / rival
        edges = np.cumsum(sizes)[:-1]
        arms = [block[0] for block in np.split(self._samples.arm[self._rows(0)], edges)]
        blocks = list(zip(arms, np.split(first, edges), strict=True))
        own, twins = ([times for arm, times in blocks if arm == each] for each in (0, twin))
        pairs = [(a[: len(b)], b[: len(a)]) for a, b in zip(own, twins, strict=False)]
        if len(pairs) < 2:
            return None
        own_times, twin_times = map(np.concatenate, zip(*pairs, strict=True))
        return Control(own_times, twin_times, [len(a) for a, _ in pairs])

    def _rows(self, arm: int) -> NDArray[np.bool_]:
        # In a record without blocks, the control had a place of its own in every round.
        arms = [0, len(self.variants)] if arm == 0 and self._timed.blocks else [arm]
        return np.asarray(self._measured & np.isin(self._samples.arm, arms))

    def _contradicts_wall_time(self, all_spans: Times) -> bool:
        """Warm-ups do not count."""
        samples, measured, step = self._samples, self._measured, self._step or 0
        spans, wait, arms = all_spans[measured], samples.wait_ns[measured], samples.arm[measured]
        wall = _WALL_SLACK_FACTOR * (samples.encode_ns[measured] + wait) + _WALL_SLACK_NS
        if (spans < 0).any() or (spans > wall + step).any():
            return True
        least_busy = _LEAST_BUSY_SOFTWARE if self._software else _LEAST_BUSY_HARDWARE
        idle = (wait > _LONG_WAIT_NS) & (spans + step < least_busy * wait)
        return any(idle[arms == arm].all() for arm in np.unique(arms))
