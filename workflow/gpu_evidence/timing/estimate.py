"""The ratio of two variants' times, with an uncertainty that is taken over blocks of rounds.

Rounds in one block share where the buffers lie, and whatever noise lasts that long. So only the
blocks count as separate observations.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..evidence.summary import Interval
from .protocol import block_sizes
from .student import t_quantile

Times = NDArray[np.float64]

_IGNORED_FROM = 4.0
"""In standard deviations. A round that the system interrupted counts less the further out it is."""
_UPPER_QUARTILE = 1.1503
"""Of the absolute value of a standard normal variable."""
_MOST_CORRELATION = 0.6
# A winner needs far more than the 95% interval, because fifteen blocks show lasting noise only in
# part. benchmarks/timing_simulation.py shows what this level gives.
_CHANCE = 0.0005
_TAIL_POWER = 1.5
"""Lasting noise has heavier tails than Student's, so dividing by the pairs is too little."""
_GULF = 1.5
"""No lasting noise accounts for an interval that lies wholly beyond this ratio."""


@dataclass(frozen=True)
class Estimate:
    """Of the logarithm of a ratio."""

    centre: float
    error: float
    freedom: int

    @property
    def interval(self) -> Interval:
        """It holds the true ratio with a chance of 95%."""
        half = self.error * t_quantile(0.05, self.freedom)
        return Interval(*(math.exp(self.centre + side * half) for side in (0, -1, 1)))

    def is_beyond_chance(self, pairs: int = 1) -> bool:
        """Whether the ratio is surely not 1, although any of `pairs` might have come out so."""
        beyond_the_gulf = abs(self.centre) - math.log(_GULF)
        if beyond_the_gulf > self.error * t_quantile(0.05 / pairs, self.freedom):
            return True
        return abs(self.centre) > self.error * t_quantile(
            _CHANCE / pairs**_TAIL_POWER, self.freedom
        )


def paired_ratio(first: Times, second: Times, blocks: Sequence[int] = ()) -> Estimate:
    """second/first, from positive times by round. `blocks` holds each block's number of rounds."""
    return _typical(np.log(second / first), blocks)


def unpaired_ratio(first: Times, second: Times) -> Estimate:
    """The same for two series that were taken apart, each in its own order."""
    a, b = _typical(np.log(first)), _typical(np.log(second))
    error, freedom = math.hypot(a.error, b.error), min(a.freedom, b.freedom)
    return Estimate(b.centre - a.centre, error, freedom)


def median_interval(times: Times, blocks: Sequence[int] = ()) -> tuple[float, float]:
    """The blocks' medians that enclose the true median with a chance of at least 95%."""
    medians = np.sort([np.median(block) for block in _in_blocks(times, blocks)])
    count, outside = len(medians), 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 0.025 * 2**count:
        outside += 1
    return float(medians[outside]), float(medians[-1 - outside])


def _typical(values: Times, sizes: Sequence[int] = ()) -> Estimate:
    """One step of Tukey's biweight from the median, with its error from the blocks' means."""
    median = float(np.median(values))
    deviations = values - median
    reach = _IGNORED_FROM * float(np.quantile(np.abs(deviations), 0.75)) / _UPPER_QUARTILE
    pulls = np.zeros_like(values)
    if reach:
        far = np.minimum((deviations / reach) ** 2, 1)
        pulls = deviations * (1 - far) ** 2 / np.mean((1 - far) * (1 - 5 * far))
    blocks = _in_blocks(pulls, sizes)
    means = np.array([block.mean() for block in blocks])
    # Noise that lasts from block to block shows in the rounds at their edges, and in their means.
    across_edges = np.array([after[0] - before[-1] for before, after in pairwise(blocks)])
    lasting = 0.6 * _correlation(across_edges, pulls) + 0.3 * _correlation(np.diff(means), means)
    lasting = min(max(lasting, 0), _MOST_CORRELATION)
    error = float(means.std(ddof=1)) * math.sqrt((1 + lasting) / (1 - lasting) / len(means))
    return Estimate(median + float(means.mean()), error, len(means) - 1)


def _correlation(steps: Times, values: Times) -> float:
    """Of neighbours, from how much smaller the steps between them are than those of strangers."""
    variance = float(values.var(ddof=1))
    return 1 - float(np.mean(steps**2)) / (2 * variance) if variance else 0


def _in_blocks(values: Times, sizes: Sequence[int]) -> list[Times]:
    return np.split(values, np.cumsum(sizes or block_sizes(len(values)))[:-1])
