"""The Hodges-Lehmann estimate of a paired ratio, with its Wilcoxon signed-rank interval."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..evidence.summary import Interval

_TAIL = 0.025
_NORMAL_QUANTILE = 1.959963984540054
_LARGEST_EXACT = 200
_HALVINGS = 52


def paired_ratio(first: NDArray[np.float64], second: NDArray[np.float64]) -> Interval:
    """second/first from at least six pairs of positive times."""
    logs = np.sort(np.log(second / first))
    averages = len(logs) * (len(logs) + 1) // 2
    outside = _averages_outside(len(logs))
    ranks = [outside, (averages - 1) // 2, averages // 2, averages - 1 - outside]
    low, below, above, high = _walsh_averages(logs, np.array(ranks))
    return Interval(math.exp((below + above) / 2), math.exp(low), math.exp(high))


def median_interval(times: NDArray[np.float64]) -> tuple[float, float]:
    """The order statistics that enclose the true median with a chance of at least 95%."""
    count, ordered = len(times), np.sort(times)
    outside = max(math.floor((count - 1 - _NORMAL_QUANTILE * math.sqrt(count)) / 2), 0)
    return float(ordered[outside]), float(ordered[-1 - outside])


@cache
def _averages_outside(pairs: int) -> int:
    """How many Walsh averages lie beyond each end of the interval."""
    averages = pairs * (pairs + 1) // 2
    if pairs > _LARGEST_EXACT:
        deviation = math.sqrt(averages * (2 * pairs + 1) / 12)
        return math.floor(averages / 2 - _NORMAL_QUANTILE * deviation - 0.5)
    chance = np.zeros(averages + 1)
    chance[0] = 1
    for rank in range(1, pairs + 1):
        chance[rank:] += chance[:-rank].copy()
        chance /= 2
    return int(np.searchsorted(np.cumsum(chance), _TAIL, side="right")) - 1


def _walsh_averages(ordered: NDArray[np.float64], ranks: NDArray[np.int64]) -> NDArray[np.float64]:
    """Order statistics of all (x_i + x_j)/2, i <= j, by bisection: n^2 are never stored."""
    low, high = np.full(len(ranks), ordered[0]), np.full(len(ranks), ordered[-1])
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        # Every pair is found from both ends, and each value with itself only once.
        pairs = np.searchsorted(ordered, 2 * middle[:, None] - ordered[::-1], "right").sum(axis=1)
        enough = pairs + np.searchsorted(ordered, middle, "right") > 2 * ranks + 1
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return high
