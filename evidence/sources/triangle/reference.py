"""The triangle's exact picture."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.pixels import clip_centres, opaque
from .scene import NARROW_HEIGHT, NARROW_WIDTH, REACH, SIZE


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    return {"image": picture(SIZE, SIZE), "narrow": picture(NARROW_WIDTH, NARROW_HEIGHT)}


def picture(width: int, height: int) -> ge.Array:
    """RGBA codes. With these corner colours the barycentric weights are the colour."""
    x, y = clip_centres(width, height)
    red = (y + REACH) / (2 * REACH)
    blue = (1 - red + x / REACH) / 2
    weights = np.stack([red, 1 - red - blue, blue], axis=-1)
    inside = (weights > 0).all(axis=-1, keepdims=True)
    return opaque(srgb_codes(np.where(inside, weights, 0)))
