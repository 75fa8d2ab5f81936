"""Rays against shapes in float64. Vectors have xyz on their first axis, which NumPy is fast at."""

from collections.abc import Sequence

import numpy as np

import gpu_evidence.api as ge

from .scene import Form, Shape


def distances(shapes: Sequence[Shape], origins: ge.Array, directions: ge.Array) -> ge.Array:
    """(shapes, rays), in lengths of the direction; infinite for a miss."""
    with np.errstate(all="ignore"):
        return np.array([_distance(shape, origins, directions) for shape in shapes])


def outward_normals(shape: Shape, points: ge.Array) -> ge.Array:
    linear, shift = np.hsplit(shape.to_unit, [3])
    local = linear @ points + shift
    if shape.form <= Form.RECTANGLE:
        local[:2], local[2] = 0, 1
    elif shape.form == Form.BOX:
        local = np.where(abs(local) == abs(local).max(axis=0), local, 0)
    return unit(linear.T @ local)


def dot(a: ge.Array, b: ge.Array) -> ge.Array:
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


def unit(vectors: ge.Array) -> ge.Array:
    return np.asarray(vectors / np.sqrt(dot(vectors, vectors)))


def _distance(shape: Shape, origins: ge.Array, directions: ge.Array) -> ge.Array:
    linear = shape.to_unit[:, :3]
    o, d = linear @ origins + shape.to_unit[:, 3:], linear @ directions
    if shape.form <= Form.RECTANGLE:
        t = -o[2] / d[2]
        met = (abs(o[0] + t * d[0]) <= 1) & (abs(o[1] + t * d[1]) <= 1)
        return np.where(met & (t > 0), t, np.inf)
    if shape.form == Form.BOX:
        low, high = (-1 - o) / d, (1 - o) / d
        enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
    else:
        a, b = dot(d, d), dot(o, d)
        root = np.sqrt(b * b - a * (dot(o, o) - 1))
        enter, leave = (-b - root) / a, (-b + root) / a
    return np.where((enter <= leave) & (leave > 0), np.where(enter > 0, enter, leave), np.inf)
