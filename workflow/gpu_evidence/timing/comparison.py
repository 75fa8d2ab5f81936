"""The result of one `Compare` step."""

import numpy as np
from msgspec.structs import replace

from ..evidence.record import Timed
from ..evidence.summary import Timing, VariantTime
from .description import clock_step
from .estimate import median_interval
from .samples import Samples
from .verdict import AA_FAILED, CONTRADICTED, SOFTWARE_NOTE, Times, judge_pairs, without_verdict

# A page's wall clock is rounded to 100 µs at each of its three readings.
_WALL_SLACK_NS = 300e3
_WALL_SLACK_FACTOR = 1.05
# A long wait with next to no GPU time in it is a broken clock, as on lavapipe after a render
# pass. A real GPU may idle while the driver works, so it is given far more room.
_LONG_WAIT_NS = 10e6
_LEAST_BUSY_SOFTWARE, _LEAST_BUSY_HARDWARE = 0.02, 0.001


class Comparison:
    """`timing(first, second)` judges any pair; `time(variant)` gives medians and throughput."""

    def __init__(self, name: str, samples: Samples, timed: Timed, software: bool) -> None:
        self.name = name
        self.variants = [variant.name for variant in timed.variants]
        self.margin = timed.margin or 0.01
        self.repeats = int(samples.repeats[-1])
        self._samples, self._timed, self._software = samples, timed, software
        self._measured = np.arange(len(samples.arm)) >= timed.warmups
        self._spans: Times | None = None
        self._refused = False
        if timed.quantity == "encode":
            self._spans, self._step = samples.encode_ns.astype(float), clock_step(samples.encode_ns)
        else:
            self._step = samples.clock_step_ns
            if samples.pass_ns is not None:
                self._refused = self._contradicts_wall_time(samples.pass_ns[:, 0])
                self._spans = None if self._refused else samples.pass_ns[:, 0]

    def spans(self, arm: int) -> Times | None:
        """Whole batches in ns, by round. The arm after the last variant is the A/A control."""
        return None if self._spans is None else self._spans[self._rows(arm)]

    def time(self, variant: str) -> VariantTime:
        arm = self.variants.index(variant)
        declared, spans, rows = self._timed.variants[arm], self.spans(arm), self._rows(arm)
        median = None if spans is None else float(np.median(spans)) / self.repeats
        low, high = (None, None) if spans is None else median_interval(spans / self.repeats)
        encode, wait = (
            None if self._timed.quantity == "host" else float(np.median(ns[rows])) / self.repeats
            for ns in (self._samples.encode_ns, self._samples.wait_ns)
        )
        items, size = (
            1e9 * amount / median if amount and median else None
            for amount in (declared.items, declared.bytes)
        )
        return VariantTime(variant, median, low, high, encode, wait, items, size)

    def timing(self, first: str, second: str | None = None) -> Timing:
        """`second` against `first`, beside the A/A control of the comparison's first variant."""
        names = [first] if second is None else [first, second]
        arms = [self.variants.index(name) for name in names]
        timing = self._judge(names, arms)
        if arms[0] != 0 and second is not None:
            control = self._judge(self.variants[:2], [0, 1])
            timing = replace(timing, aa=control.aa)
            if control.reason == AA_FAILED:
                timing = replace(timing, verdict=control.verdict, reason=control.reason)
        return replace(
            without_verdict(timing, CONTRADICTED) if self._refused else timing,
            name=self.name if len(self.variants) <= 2 else f"{self.name}: {second} against {first}",
            rounds=int(self._rows(0).sum()),
            variants=[self.time(name) for name in names],
            quantity=self._timed.quantity,
            repeats=self.repeats,
            reset_inside=any(self._timed.variants[arm].resets for arm in arms),
            note=SOFTWARE_NOTE if self._software else "",
        )

    def timings(self) -> list[Timing]:
        """Every variant against the first."""
        first, *others = self.variants
        return [self.timing(first, other) for other in others] or [self.timing(first)]

    def _judge(self, names: list[str], arms: list[int]) -> Timing:
        control, again = len(self.variants), None
        if arms[0] == 0 and len(arms) == 2 and self._rows(control).any():
            again = self.spans(control)
        times = {name: self.spans(arm) for name, arm in zip(names, arms, strict=True)}
        return judge_pairs(
            self.name, times, margin=self.margin, step_ns=self._step, first_again=again
        )

    def _rows(self, arm: int) -> np.typing.NDArray[np.bool_]:
        return np.asarray(self._measured & (self._samples.arm == arm))

    def _contradicts_wall_time(self, spans: Times) -> bool:
        wait = self._samples.wait_ns
        wall = _WALL_SLACK_FACTOR * (self._samples.encode_ns + wait) + _WALL_SLACK_NS
        if (spans < 0).any() or (spans > wall + (self._step or 0)).any():
            return True
        least_busy = _LEAST_BUSY_SOFTWARE if self._software else _LEAST_BUSY_HARDWARE
        idle = (wait > _LONG_WAIT_NS) & (spans + (self._step or 0) < least_busy * wait)
        return any(idle[self._samples.arm == arm].all() for arm in np.unique(self._samples.arm))
