"""One triangle with a red, a green and a blue corner."""

import numpy as np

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


def row_pitch(width: int) -> int:
    """Bytes per row when an 8-bit RGBA texture is copied to a buffer."""
    return -(-4 * width // 256) * 256
