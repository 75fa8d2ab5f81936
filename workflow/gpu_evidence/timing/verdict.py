"""From paired times to faster, slower, same or inconclusive."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import ArrayLike, NDArray

from ..evidence.summary import Interval, Speed, Timing, VariantTime
from .description import clock_step
from .estimate import paired_ratio
from .protocol import CLOCK_STEPS, FEWEST_PAIRS

TOO_COARSE = "clock too coarse"
TOO_NOISY = "too noisy"
TOO_FEW = "too few pairs"
AA_FAILED = "A/A failed"
NO_TIMESTAMPS = "no timestamps"
CONTRADICTED = "timestamps contradict wall time"
CHECKS_FAILED = "checks failed"
ALONE = "one variant only"
SOFTWARE_NOTE = "Timed on a software adapter: this says nothing about a GPU."

Times = NDArray[np.float64]


def judge_pairs(
    name: str,
    times_ns: Mapping[str, ArrayLike | None],
    *,
    margin: float = 0.01,
    step_ns: float | None = None,
    first_again: ArrayLike | None = None,
) -> Timing:
    """Judges the second of two variants against the first; None stands for no timestamps.

    `first_again` is the A/A control. Without `step_ns` the clock's step is found in the times.
    """
    arms = {k: None if v is None else np.asarray(v, np.float64) for k, v in times_ns.items()}
    measured = [times for times in arms.values() if times is not None]
    timing = Timing(
        name=name,
        verdict="inconclusive",
        reason=NO_TIMESTAMPS,
        margin=margin,
        rounds=len(measured[0]) if measured else 0,
        variants=[
            VariantTime(k, None if v is None else float(np.median(v))) for k, v in arms.items()
        ],
    )
    if len(measured) < len(arms):
        return timing
    step = step_ns or clock_step(measured)
    again = None if first_again is None else np.asarray(first_again, np.float64)
    return replace(timing, clock_step_ns=step, **_decide(measured, again, step or 0, margin))


def without_verdict(timing: Timing, reason: str) -> Timing:
    return replace(timing, verdict="inconclusive", reason=reason, ratio=None, low=None, high=None)


def _decide(arms: list[Times], again: Times | None, step: float, margin: float) -> dict[str, Any]:
    lowest = min(times.min() for times in (*arms, *([] if again is None else [again])))
    if lowest <= 0:
        return {"reason": CONTRADICTED if lowest < 0 else TOO_COARSE}
    if len(arms) == 1:
        return {"reason": ALONE}
    first, second = arms
    if len(first) < FEWEST_PAIRS:
        return {"reason": TOO_FEW}
    interval, coarse = _interval(first, second, step)
    aa = None if again is None else _interval(first, again, step)[0]
    verdict = _verdict(interval, margin)
    if aa and _verdict(aa, margin) in ("faster", "slower"):
        verdict, reason = "inconclusive", AA_FAILED
    elif verdict == "inconclusive":
        reason = TOO_COARSE if coarse else TOO_NOISY
    else:
        reason = f"interval {'inside' if verdict == 'same' else 'beyond'} the margin"
    return {"verdict": verdict, "reason": reason, "aa": aa, **asdict(interval)}


def _interval(first: Times, second: Times, step: float) -> tuple[Interval, bool]:
    interval = paired_ratio(first, second)
    medians = float(np.median(first)), float(np.median(second))
    if min(medians) >= CLOCK_STEPS * step:
        return interval, False
    # Rounding need not average out, so short samples get its worst case added to the interval.
    slack = math.prod(median / max(median - step, step / 2) for median in medians)
    return Interval(interval.ratio, interval.low / slack, interval.high * slack), True


def _verdict(interval: Interval, margin: float) -> Speed:
    below, above = 1 / (1 + margin), 1 + margin
    if interval.high < below:
        return "faster"
    if interval.low > above:
        return "slower"
    return "same" if below <= interval.low and interval.high <= above else "inconclusive"
