"""The exact picture of the quads."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.pixels import opaque
from .scene import COUNTS, FILL, SIZE, grid_side, instances


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    images = {f"image_{count}": picture(count) for count in COUNTS}
    return images | {f"quads_{count}": quad_codes(count) for count in COUNTS}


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
