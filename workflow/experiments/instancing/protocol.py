"""The article's order of samples and its quantiles."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .scene import MODES

WARMUPS, ROUNDS, PAIRS = 8, 5, 12
# One sample of 4,096 draws takes about 0.1 s on a software adapter.
SOFTWARE_WARMUPS, SOFTWARE_PAIRS, SOFTWARE_FRAMES = 1, 1, 10
UPLOADS = ("one_call", "many_calls")


def alternating(pair: Sequence[str], warmups: int, pairs: int) -> list[str]:
    """Warm-ups, then rounds of pairs. In pair j of round k the first leads when j + k is even."""
    turns = (pair[:: 1 if (j + k) % 2 == 0 else -1] for k in range(ROUNDS) for j in range(pairs))
    return [*pair] * warmups + [name for turn in turns for name in turn]


DRAW_ORDER = alternating(MODES, WARMUPS, PAIRS)
SOFTWARE_DRAW_ORDER = alternating(MODES, SOFTWARE_WARMUPS, SOFTWARE_PAIRS)
UPLOAD_ORDER = alternating(UPLOADS, warmups=0, pairs=1)


def quantiles(samples: ArrayLike) -> list[float]:
    """p10, median and p90, each the sorted sample at floor(p (n - 1)): no interpolation."""
    values = np.asarray(samples, np.float64)
    return [float(q) for q in np.quantile(values, [0.1, 0.5, 0.9], method="lower")]
