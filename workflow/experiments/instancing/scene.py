"""A square grid of coloured quads, and its exact picture."""

import math

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.pixels import opaque

SIZE = 512
COUNTS = (64, 1024, 4096)
MODES = ("individual", "instanced")
FILL = 0.72
"""A quad's width as a share of its cell's."""
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], np.float32)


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


def quad_codes(count: int) -> ge.Array:
    """The RGBA codes of each quad, as (row, column, channel)."""
    side = grid_side(count)
    return opaque(srgb_codes(instances(count)[:, 4:7])).reshape(side, side, 4)


def distance_outside(count: int) -> ge.Array:
    """Along one axis, how far each pixel centre lies outside its cell's quad, in pixels."""
    cell = SIZE / grid_side(count)
    return np.asarray(np.abs((np.arange(SIZE) + 0.5) % cell - cell / 2) - FILL * cell / 2)


def picture(count: int) -> ge.Array:
    cell = ((np.arange(SIZE) + 0.5) * grid_side(count) / SIZE).astype(int)
    inside = distance_outside(count) < 0
    image: ge.Array = quad_codes(count)[np.ix_(cell, cell)]
    image[~np.outer(inside, inside), :3] = 0
    return image


def centre_pixels(image: ge.Array, count: int) -> ge.Array:
    side = grid_side(count)
    centres = ((np.arange(side) + 0.5) * SIZE / side).astype(int)
    return np.asarray(image[np.ix_(centres, centres)])


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    images = {f"image_{count}": picture(count) for count in COUNTS}
    return images | {f"quads_{count}": quad_codes(count) for count in COUNTS}
