"""Zero-aware description of paired times. No sample is dropped and no zero is nudged."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_STEPS_IN_A_GAP = 8
_MOST_TIMES_TRIED = 200
_BY_CHANCE = 0.01


def clock_step(times_ns: ArrayLike) -> float | None:
    """The step of the clock that gave these times; None if all are zero.

    It is found even if the times were rounded afterwards, as ticks of 41.67 ns are to whole ns.
    """
    whole = np.rint(np.asarray(times_ns, np.float64)).astype(np.int64)
    return with_rounding(float(np.gcd.reduce(whole, axis=None, initial=0)), whole) or None


def with_rounding(unit: float, times: NDArray[np.int64]) -> float:
    """All times are multiples of `unit`. Returns a longer step if they are that one's, rounded."""
    distinct = np.unique(np.append(np.abs(times), 0))[:_MOST_TIMES_TRIED].astype(np.float64)
    # Two times of the same number of ticks can be rounded a unit apart.
    distinct = distinct[np.append(True, np.diff(distinct) > 2 * unit)]
    if not unit or len(distinct) < 3:
        return unit
    gaps = np.sort(np.concatenate([np.diff(distinct), distinct[2:] - distinct[1]]))
    # Short times are few steps themselves; of long ones, only the gaps between them are.
    for spans, error in ((distinct[1:], unit), (gaps, 2 * unit)):
        for steps in range(1, _MOST_STEPS_IN_A_GAP + 1):
            if step := _fitted_step(spans, steps, error):
                return step
    return unit


def _fitted_step(gaps: NDArray[np.float64], steps_in_least: int, error: float) -> float | None:
    """Narrows the step down from gap to gap, while each is within `error` of a multiple of it."""
    low, high = (gaps[0] - error) / steps_in_least, (gaps[0] + error) / steps_in_least
    if low < 4 * error:
        return None
    chance, previous = float(steps_in_least), gaps[0]
    for gap in gaps[1:]:
        fewest, most = math.ceil((gap - error) / high), math.floor((gap + error) / low)
        if fewest > most:
            return None
        if fewest < most:
            break
        if gap - previous > 2 * error:
            chance *= min((fewest * (high - low) + 2 * error) / low, 1)
        low, high = max(low, (gap - error) / fewest), min(high, (gap + error) / fewest)
        previous = gap
    return float(low + high) / 2 if chance < _BY_CHANCE else None


def describe_pairs(first: ArrayLike, second: ArrayLike) -> dict[str, Any]:
    """Quantiles (p10, p50, p90), zeros, and the pairs by their kind of second/first ratio."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    finite = a > 0
    return {
        "pairs": len(a),
        "first": _quantiles(a),
        "second": _quantiles(b),
        "first_zeros": int(np.sum(a == 0)),
        "second_zeros": int(np.sum(b == 0)),
        "difference": _quantiles(b - a),
        "finite": int(np.sum(finite)),
        "zero_over_zero": int(np.sum(~finite & (b == 0))),
        "positive_over_zero": int(np.sum(~finite & (b > 0))),
        "finite_ratios": _quantiles(b[finite] / a[finite]),
    }


def _quantiles(values: NDArray[np.float64]) -> list[float] | None:
    return [float(q) for q in np.quantile(values, [0.1, 0.5, 0.9])] if values.size else None
