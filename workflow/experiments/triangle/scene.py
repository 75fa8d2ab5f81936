"""One triangle with a red, a green and a blue corner, and its exact picture."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.pixels import clip_centres, opaque

SIZE = 512
CENTRE = (256, 256)
# Rows of 2,000 bytes, which a readback has to pad. No pixel centre lies on an edge here either.
NARROW_WIDTH, NARROW_HEIGHT = 500, 64
REACH = 0.75
VERTICES = np.array(
    [
        # x, y, then linear red, green, blue
        [0, REACH, 1, 0, 0],
        [-REACH, -REACH, 0, 1, 0],
        [REACH, -REACH, 0, 0, 1],
    ],
    np.float32,
)


def picture(width: int, height: int) -> ge.Array:
    """RGBA codes. With these corner colours the barycentric weights are the colour."""
    x, y = clip_centres(width, height)
    red = (y + REACH) / (2 * REACH)
    blue = (1 - red + x / REACH) / 2
    weights = np.stack([red, 1 - red - blue, blue], axis=-1)
    return opaque(srgb_codes(weights * (weights > 0).all(axis=-1, keepdims=True)))


def row_pitch(width: int) -> int:
    """Bytes per row when an 8-bit RGBA texture is copied to a buffer."""
    return -(-4 * width // 256) * 256


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    return {"image": picture(SIZE, SIZE), "narrow": picture(NARROW_WIDTH, NARROW_HEIGHT)}
