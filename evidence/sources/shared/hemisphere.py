"""Cosine-weighted directions about a normal. Vectors have xyz on their last axis."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

AZIMUTH_ERROR = 1.2e-4
"""In full turns: how far a shader may turn a direction, as sine and cosine may err by 2^-11."""


def tangent_frame(normal: ArrayLike) -> tuple[ge.Array, ge.Array]:
    """Unit vectors t and s such that (t, s, normal) is right-handed."""
    n = np.asarray(normal, np.float64)
    x, y, z = n[..., 0], n[..., 1], n[..., 2]
    # (0, 0, 1) x n, or (0, 1, 0) x n near the poles; written out because np.cross is slow to call.
    t = np.where(np.abs(z) < 0.9, (-y, x, 0 * z), (z, 0 * y, -x))
    t /= np.sqrt((t * t).sum(axis=0))
    s = np.array([y * t[2] - z * t[1], z * t[0] - x * t[2], x * t[1] - y * t[0]])
    xyz_last = (*range(1, n.ndim), 0)
    return t.transpose(xyz_last), s.transpose(xyz_last)


def cosine_direction(normal: ArrayLike, u: ArrayLike, v: ArrayLike) -> ge.Array:
    """The direction with sin^2(polar angle) = `u` and azimuth 2 pi `v`; all three broadcast."""
    n, u = np.asarray(normal, np.float64), np.asarray(u, np.float64)
    tangent, bitangent = tangent_frame(n)
    # One tangent of the half angle gives both sine and cosine, and costs less than either.
    slope = np.tan(np.pi * np.asarray(v, np.float64))
    scale = np.sqrt(u) / (1 + slope**2)
    x, y, z = scale * (1 - slope**2), 2 * scale * slope, np.sqrt(1 - u)
    # Each component is stored contiguously: NumPy is slow along an innermost axis of three.
    components = np.empty((3, *np.broadcast_shapes(x.shape, n.shape[:-1])))
    for axis in range(3):
        component = components[axis, ...]
        np.multiply(x, tangent[..., axis], out=component)
        component += y * bitangent[..., axis]
        component += z * n[..., axis]
    return np.moveaxis(components, 0, -1)
