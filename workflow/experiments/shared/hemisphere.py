"""Cosine-weighted directions about a normal. Vectors have xyz on their last axis."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge


def tangent_frame(normal: ArrayLike) -> tuple[ge.Array, ge.Array]:
    """Unit vectors t and s such that (t, s, normal) is right-handed."""
    n = np.asarray(normal, np.float64)
    helper = np.where(np.abs(n[..., 2:]) < 0.9, (0.0, 0.0, 1.0), (0.0, 1.0, 0.0))
    tangent = np.cross(helper, n)
    tangent /= np.linalg.norm(tangent, axis=-1, keepdims=True)
    return tangent, np.cross(n, tangent)


def cosine_direction(normal: ArrayLike, u: ArrayLike, v: ArrayLike) -> ge.Array:
    """The direction with sin^2(polar angle) = `u` and azimuth 2 pi `v`; all three broadcast."""
    n, u = np.asarray(normal, np.float64), np.asarray(u, np.float64)
    tangent, bitangent = tangent_frame(n)
    radius, azimuth = np.sqrt(u), 2 * np.pi * np.asarray(v, np.float64)
    x, y, z = radius * np.cos(azimuth), radius * np.sin(azimuth), np.sqrt(1 - u)
    # Each component is stored contiguously: NumPy is slow along an innermost axis of three.
    components = np.empty((3, *np.broadcast_shapes(x.shape, n.shape[:-1])))
    for axis in range(3):
        component = components[axis, ...]
        np.multiply(x, tangent[..., axis], out=component)
        component += y * bitangent[..., axis]
        component += z * n[..., axis]
    return np.moveaxis(components, 0, -1)
