"""A square grid of coloured quads, and the article's order of samples."""

import math
from collections.abc import Sequence

import numpy as np

import gpu_evidence.api as ge

SIZE = 512
COUNTS = (64, 1024, 4096)
MODES = ("individual", "instanced")
FILL = 0.72
"""A quad's width as a share of its cell's."""
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], np.float32)

WARMUPS, ROUNDS, PAIRS = 8, 5, 12
# One sample of 4,096 draws takes about 0.1 s on a software adapter.
SOFTWARE_WARMUPS, SOFTWARE_PAIRS, SOFTWARE_FRAMES = 1, 1, 10
UPLOADS = ("one_call", "many_calls")


def grid_side(count: int) -> int:
    side = math.isqrt(max(count, 0))
    if side < 2 or side * side != count:
        raise ValueError(f"the number of quads must be a square of at least 4, not {count}")
    return side


def instances(count: int) -> ge.Array:
    """One row per quad: offset x, y, scale x, y, then linear RGBA."""
    side = grid_side(count)
    row, column = np.divmod(np.arange(count), side)
    offset = (-1 + (2 * column + 1) / side, 1 - (2 * row + 1) / side)
    colour = (0.1 + 0.6 * column / (side - 1), 0.1 + 0.6 * row / (side - 1), 0.25, 1)
    return np.stack(np.broadcast_arrays(*offset, FILL / side, FILL / side, *colour), axis=-1)


def centre_pixels(image: ge.Array, count: int) -> ge.Array:
    side = grid_side(count)
    centres = ((np.arange(side) + 0.5) * SIZE / side).astype(int)
    return np.asarray(image[np.ix_(centres, centres)])


def alternating(pair: Sequence[str], warmups: int, pairs: int) -> list[str]:
    """Warm-ups, then rounds of pairs. In pair j of round k the first leads when j + k is even."""
    order = [*pair] * warmups
    for k in range(ROUNDS):
        for j in range(pairs):
            order += pair if (j + k) % 2 == 0 else reversed(pair)
    return order


DRAW_ORDER = alternating(MODES, WARMUPS, PAIRS)
SOFTWARE_DRAW_ORDER = alternating(MODES, SOFTWARE_WARMUPS, SOFTWARE_PAIRS)
UPLOAD_ORDER = alternating(UPLOADS, warmups=0, pairs=1)
