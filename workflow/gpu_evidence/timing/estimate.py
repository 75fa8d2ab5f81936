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

_CLIPPED_AT = 2.0
"""In standard deviations. A sample that the system interrupted counts as if it lay there."""
_UPPER_QUARTILE = 1.1503
"""Of the absolute value of a standard normal variable."""
_LASTING_FROM = 0.1
"""The correlation of neighbouring rounds from which noise is taken to last."""
_MOST_CORRELATION = 0.6
# A winner needs far more than the 95% interval: fifteen blocks show lasting noise only in part.
# benchmarks/timing_simulation.py shows what these levels give.
_CHANCE, _CHANCE_UNDER_LASTING_NOISE = 0.002, 0.0005


@dataclass(frozen=True)
class Estimate:
    """Of the logarithm of a ratio."""

    centre: float
    error: float
    freedom: int
    noise_lasts: bool

    @property
    def interval(self) -> Interval:
        """It holds the true ratio with a chance of 95%."""
        half = self.error * t_quantile(0.05, self.freedom)
        return Interval(*(math.exp(self.centre + side * half) for side in (0, -1, 1)))

    def is_beyond_chance(self, pairs: int = 1) -> bool:
        """Whether the ratio is surely not 1, although any of `pairs` might have come out so."""
        chance = _CHANCE_UNDER_LASTING_NOISE if self.noise_lasts else _CHANCE
        return abs(self.centre) > self.error * t_quantile(chance / pairs, self.freedom)


def paired_ratio(first: Times, second: Times, blocks: Sequence[int] = ()) -> Estimate:
    """second/first, from positive times by round. `blocks` holds each block's number of rounds."""
    return _typical(np.log(second / first), blocks)


def unpaired_ratio(first: Times, second: Times) -> Estimate:
    """The same for two series that were taken apart, each in its own order."""
    a, b = _typical(np.log(first)), _typical(np.log(second))
    error, freedom = math.hypot(a.error, b.error), min(a.freedom, b.freedom)
    return Estimate(b.centre - a.centre, error, freedom, a.noise_lasts or b.noise_lasts)


def median_interval(times: Times, blocks: Sequence[int] = ()) -> tuple[float, float]:
    """The blocks' medians that enclose the true median with a chance of at least 95%."""
    medians = np.sort([np.median(block) for block in _in_blocks(times, blocks)])
    count, outside = len(medians), 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 0.025 * 2**count:
        outside += 1
    return float(medians[outside]), float(medians[-1 - outside])


def _typical(values: Times, sizes: Sequence[int] = ()) -> Estimate:
    """One step of Huber's estimate from the median, with its error from the blocks' means."""
    median = float(np.median(values))
    deviations = values - median
    reach = _CLIPPED_AT * float(np.quantile(np.abs(deviations), 0.75)) / _UPPER_QUARTILE
    clipped = np.clip(deviations, -reach, reach) / np.mean(np.abs(deviations) <= reach)
    blocks = _in_blocks(clipped, sizes)
    means = np.array([block.mean() for block in blocks])
    error = float(means.std(ddof=1)) / math.sqrt(len(means))
    noise_lasts = _correlation(np.diff(clipped), clipped) > _LASTING_FROM
    if noise_lasts:
        # What lasts from block to block shows in their means, and in the rounds at their edges.
        across_edges = np.array([after[0] - before[-1] for before, after in pairwise(blocks)])
        lasting = 0.6 * _correlation(across_edges, clipped) + 0.3 * _correlation(np.diff(means), means)
        lasting = min(max(lasting, 0), _MOST_CORRELATION)
        error *= math.sqrt((1 + lasting) / (1 - lasting))
    return Estimate(median + float(means.mean()), error, len(means) - 1, noise_lasts)


def _correlation(steps: Times, values: Times) -> float:
    """Of neighbours, from how much smaller the steps between them are than those of strangers."""
    variance = float(values.var(ddof=1))
    return 1 - float(np.mean(steps**2)) / (2 * variance) if variance else 0


def _in_blocks(values: Times, sizes: Sequence[int]) -> list[Times]:
    return np.split(values, np.cumsum(sizes or block_sizes(len(values)))[:-1])
