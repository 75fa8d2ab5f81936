"""Right-handed 4 x 4 matrices for column vectors. Angles are in radians."""

import math

import numpy as np

import gpu_evidence.api as ge


def translation(x: float = 0, y: float = 0, z: float = 0) -> ge.Array:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def rotation_y(angle: float) -> ge.Array:
    return _turn(2, 0, angle)


def rotation_z(angle: float) -> ge.Array:
    return _turn(0, 1, angle)


def homogeneous(points: ge.Array) -> ge.Array:
    return np.insert(points, 3, 1, axis=-1)


def by_columns(matrices: ge.Array) -> ge.Array:
    """The float32 layout of WGSL's `mat4x4f`."""
    return np.ascontiguousarray(np.swapaxes(matrices, -1, -2), np.float32)


def _turn(axis: int, towards: int, angle: float) -> ge.Array:
    cosine, sine = math.cos(angle), math.sin(angle)
    matrix = np.eye(4)
    matrix[np.ix_([axis, towards], [axis, towards])] = (cosine, -sine), (sine, cosine)
    return matrix
