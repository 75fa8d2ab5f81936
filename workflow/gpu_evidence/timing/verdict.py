"""From two variants' times to faster, slower, same or inconclusive."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import ArrayLike

from ..evidence.summary import Interval, Speed, Timing, VariantTime
from .description import clock_step
from .estimate import Estimate, Times, paired_ratio, unpaired_ratio
from .protocol import CLOCK_STEPS, FEWEST_PAIRS
from .sentences import with_sentence

TOO_COARSE = "clock too coarse"
TOO_NOISY = "too noisy"
MAY_BE_CHANCE = "could still be chance"
AT_THE_MARGIN = "at the edge of the margin"
TOO_FEW = "too few pairs"
AA_FAILED = "A/A failed"
NO_TIMESTAMPS = "no timestamps"
CONTRADICTED = "timestamps contradict wall time"
ALONE = "one variant only"


@dataclass(frozen=True)
class Method:
    """How the times were taken, as far as the verdict depends on it."""

    margin: float = 0.01
    step_ns: float | None = None
    """The clock's step. Without it, the step is found in the times."""
    blocks: Sequence[int] = ()
    paired: bool = True
    pairs_in_table: int = 1
    """How many pairs of variants are judged together; each makes a false winner likelier."""
    unvaried: float = 0
    """The share by which something that the blocks did not vary can move a ratio."""


@dataclass(frozen=True)
class Control:
    """The times of the first variant and of its twin, in pairs."""

    own: Times
    twin: Times
    blocks: Sequence[int] = ()


def judge_pairs(
    name: str,
    times_ns: Mapping[str, ArrayLike | None],
    *,
    margin: float = 0.01,
    step_ns: float | None = None,
    first_again: ArrayLike | None = None,
    quantity: str = "given",
) -> Timing:
    """Judges the second of two variants against the first; None stands for no timestamps.

    The times are in the order taken, a pair for each round. `first_again` is the A/A control.
    Without `step_ns` the clock's step is found in the times. `quantity` says which clock they are
    from: `gpu`, `encode` or `wall`.
    """
    arms = {k: None if v is None else np.asarray(v, np.float64) for k, v in times_ns.items()}
    first, control = next(iter(arms.values())), None
    if first is not None and first_again is not None:
        control = Control(first, np.asarray(first_again, np.float64))
    timing = judge_times(name, arms, Method(margin, step_ns), control)
    return with_sentence(replace(timing, quantity=quantity))


def judge_times(
    name: str,
    arms: Mapping[str, Times | None],
    method: Method,
    control: Control | None = None,
) -> Timing:
    measured = [times for times in arms.values() if times is not None]
    medians = {k: None if v is None else float(np.median(v)) for k, v in arms.items()}
    timing = Timing(
        name=name,
        verdict="inconclusive",
        reason=NO_TIMESTAMPS,
        margin=method.margin,
        rounds=min(map(len, measured), default=0),
        variants=[VariantTime(variant, median) for variant, median in medians.items()],
        quantity="given",
    )
    if len(measured) == len(arms):
        step = method.step_ns or clock_step(np.concatenate(measured))
        timing = _decided(replace(timing, clock_step_ns=step), measured, control, method)
    return with_sentence(timing)


def without_verdict(timing: Timing, reason: str) -> Timing:
    """The same timing as inconclusive, with no ratio."""
    void = replace(timing, verdict="inconclusive", reason=reason, ratio=None, low=None, high=None)
    return with_sentence(void)


def _decided(timing: Timing, arms: list[Times], control: Control | None, method: Method) -> Timing:
    twins = [control.own, control.twin] if control else []
    lowest = min(times.min() for times in (*arms, *twins))
    if lowest <= 0:
        return replace(timing, reason=CONTRADICTED if lowest < 0 else TOO_COARSE)
    if len(arms) == 1:
        return replace(timing, reason=ALONE)
    if timing.rounds < FEWEST_PAIRS:
        return replace(timing, reason=TOO_FEW)
    step = timing.clock_step_ns or 0
    if min(np.median(times) for times in arms) < 0.75 * step:
        # Only a sum of rounded spans gets here, and its rounding may be all that it holds.
        return replace(timing, reason=TOO_COARSE)
    first, second = arms
    estimate = (
        paired_ratio(first, second, method.blocks) if method.paired else unpaired_ratio(*arms)
    )
    rounding = _rounding(arms, step)
    interval = _widened(estimate, method.unvaried, rounding)
    verdict = _verdict(interval, method.margin, estimate.is_beyond_chance(method.pairs_in_table))
    if verdict != "inconclusive":
        reason = f"interval {'inside' if verdict == 'same' else 'beyond'} the margin"
    elif rounding > 1:
        reason = TOO_COARSE
    elif _verdict(interval, method.margin, beyond_chance=True) != "inconclusive":
        reason = MAY_BE_CHANCE
    else:
        reason = AT_THE_MARGIN if _is_tight(interval, method.margin) else TOO_NOISY
    timing = replace(timing, verdict=verdict, reason=reason, **asdict(interval))
    if control:
        itself = paired_ratio(control.own, control.twin, control.blocks)
        aa = _widened(itself, method.unvaried, _rounding(twins, step))
        timing = replace(timing, aa=aa)
        if _verdict(aa, method.margin, itself.is_beyond_chance()) in ("faster", "slower"):
            timing = replace(timing, verdict="inconclusive", reason=AA_FAILED)
    return timing


def _rounding(arms: list[Times], step: float) -> float:
    """Rounding need not average out, so short samples get its worst case added to the interval."""
    medians = [float(np.median(times)) for times in arms]
    if min(medians) >= CLOCK_STEPS * step:
        return 1
    return math.prod(median / max(median - step, step / 2) for median in medians)


def _widened(estimate: Estimate, unvaried: float, rounding: float) -> Interval:
    """What was not varied is an independent error, so it adds in squares. Rounding is a bound."""
    ratio, high = estimate.interval.ratio, estimate.interval.high
    factor = math.exp(math.hypot(math.log(high / ratio), math.log1p(unvaried))) * rounding
    return Interval(ratio, ratio / factor, ratio * factor)


def _is_tight(interval: Interval, margin: float) -> bool:
    """Whether it is narrower than the margin's band, or at least says which way the ratio lies."""
    narrow = interval.high / interval.low <= (1 + margin) ** 2
    one_sided = 1 < interval.low <= 1 + margin or 1 < 1 / interval.high <= 1 + margin
    return narrow or (one_sided and interval.high / interval.low <= (1 + margin) ** 4)


def _verdict(interval: Interval, margin: float, beyond_chance: bool) -> Speed:
    below, above = 1 / (1 + margin), 1 + margin
    if beyond_chance and interval.high < below:
        return "faster"
    if beyond_chance and interval.low > above:
        return "slower"
    return "same" if below <= interval.low and interval.high <= above else "inconclusive"
