"""Verdicts on the conditions of a file."""

from math import comb

import numpy as np
from msgspec.structs import replace

from ...evidence.summary import Timing, VariantTime
from ..description import clock_step
from ..estimate import Times
from ..protocol import FEWEST_PAIRS
from ..sentences import with_sentence
from ..verdict import TOO_FEW, Method, judge_times, without_verdict
from .model import Condition

_UNPAIRED = "The samples are not paired, so any drift between the series is inside the ratio."
_FROM_RATES = "The times are for one item: the reciprocals of the rates."
_FINE_STEPS = 1000
_SHORT_NS = 1000


class Judged:
    """One condition. `timing(first, second)` judges any two of its variants."""

    def __init__(self, condition: Condition, margin: float, pairs_in_table: int) -> None:
        self.name, self.condition = condition.name, condition
        self.variants = [*condition.times, *condition.failed]
        self.step_ns = _step(condition)
        self._method = Method(
            margin, self.step_ns, paired=condition.paired, pairs_in_table=pairs_in_table
        )
        self._medians = {name: float(np.median(ns)) for name, ns in condition.times.items()}
        self.excluded = dict(condition.failed)
        # Beside times that are mostly zero, a series of zeros is just the coarse clock.
        if any(self._medians.values()):
            zeros = [name for name, ns in condition.times.items() if not ns.any()]
            self.excluded |= {name: f"{name} is all zeros" for name in zeros}

    def time(self, variant: str) -> VariantTime:
        return VariantTime(variant, self._medians.get(variant))

    def timing(self, first: str, second: str | None = None) -> Timing:
        condition = self.condition
        names = [first] if second is None else [first, second]
        name = self.name if len(self.variants) <= 2 else f"{self.name}: {second} against {first}"
        timing = judge_times(name, {n: condition.times.get(n) for n in names}, self._method)
        notes = [*condition.notes, *([_FROM_RATES] if condition.from_rates else [])]
        if timing.ratio and not condition.paired:
            notes.append(_UNPAIRED)
        timing = replace(timing, quantity=condition.quantity, note=" ".join(notes))
        if reason := next((self.excluded[n] for n in names if n in self.excluded), None):
            return without_verdict(timing, reason)
        if timing.reason == TOO_FEW and not condition.paired:
            return without_verdict(timing, f"fewer than {FEWEST_PAIRS} samples")
        return with_sentence(timing)

    def timings(self) -> list[Timing]:
        """Every variant against the first."""
        first, *others = self.variants
        return [self.timing(first, other) for other in others] or [self.timing(first)]


def judge_conditions(conditions: list[Condition], margin: float) -> list[Judged]:
    pairs = sum(comb(len(condition.times), 2) for condition in conditions)
    return [Judged(condition, margin, max(pairs, 1)) for condition in conditions]


def _step(condition: Condition) -> float | None:
    if not condition.times:
        return None
    ns = np.concatenate(list(condition.times.values()))
    if condition.from_rates:
        return _step_of_rates(ns)
    # A mean over many iterations resolves parts of a nanosecond.
    if ns.max() < _SHORT_NS:
        return (clock_step(ns * _FINE_STEPS) or 0) / _FINE_STEPS or None
    return clock_step(ns)


def _step_of_rates(ns: Times) -> float:
    """The time by which one step in a rate's last digit moves the longest time."""
    rates = 1e9 / ns
    scale = 10.0 ** (9 - np.ceil(np.log10(rates.max())))
    step = (clock_step(rates * scale) or 1) / scale
    return float(ns.max() * step / rates.min())
