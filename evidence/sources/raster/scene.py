"""One textured quad, drawn twice so that the two copies overlap."""

import math

import numpy as np

import gpu_evidence.api as ge

from ..shared.pixels import opaque
from ..shared.transforms import rotation_y, rotation_z, translation

SIZE = 128
TEXTURE_SIZE = 8
VERTICES = np.array(
    # x, y, z, u, v
    [(-1, -1, 0, 0, 1), (1, -1, 0, 1, 1), (1, 1, 0, 1, 0), (-1, 1, 0, 0, 0)],
    np.float32,
)
TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)], np.uint16)
_NEAR, _FAR, _HALF_VIEW = 1, 20, 0.4


def matrices() -> ge.Array:
    """Object to clip space for objects 1 and 2, rounded to float32 for CPU and GPU alike."""
    focal, depth = 1 / math.tan(_HALF_VIEW), _FAR / (_NEAR - _FAR)
    projection = [(focal, 0, 0, 0), (0, focal, 0, 0), (0, 0, depth, depth * _NEAR), (0, 0, -1, 0)]
    camera = np.array(projection) @ rotation_z(0.13)
    near = camera @ translation(-0.36, 0.12, -4.35) @ rotation_y(0.45)
    far = camera @ translation(0.48, -0.16, -5.4) @ rotation_y(-0.3)
    return np.array([near, far], np.float32).astype(np.float64)


def texture() -> ge.Array:
    """Linear RGBA codes: red grows with u, green with v, and blue is a checkerboard."""
    row, column = np.mgrid[:TEXTURE_SIZE, :TEXTURE_SIZE]
    channels = (32 + 24 * column, 32 + 24 * row, np.where((row + column) % 2, 192, 48))
    return opaque(np.stack(channels, axis=-1).astype(np.uint8))
