"""Zero-aware description of paired times. No sample is dropped and no zero is nudged."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def clock_step(times_ns: ArrayLike) -> float | None:
    """The greatest common divisor of the times in whole ns; None if all are zero."""
    whole = np.rint(np.asarray(times_ns, np.float64)).astype(np.int64)
    return float(np.gcd.reduce(whole, axis=None, initial=0)) or None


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
