"""Projects a sky onto four coefficients, on a latitude-longitude grid."""

import numpy as np

import gpu_evidence.api as ge

from .scene import radiance


def grid(rows: int) -> tuple[ge.Array, ge.Array]:
    """Directions at the centres of `rows` x 2 `rows` cells, and the cells' solid angles."""
    if rows < 1:
        raise ValueError(f"the grid needs at least one row, not {rows}")
    step = np.pi / rows
    row, column = np.mgrid[:rows, : 2 * rows].reshape(2, -1)
    polar, azimuth = step * (row + 0.5), step * (column + 0.5)
    ring = np.sin(polar)
    directions = np.column_stack([ring * np.cos(azimuth), ring * np.sin(azimuth), np.cos(polar)])
    return directions, step * (np.cos(step * row) - np.cos(step * (row + 1)))


def project(sky: ge.Array, directions: ge.Array, weights: ge.Array) -> ge.Array:
    """The coefficients A, B_x, B_y and B_z, laid out as a sky."""
    basis = np.insert(3 * directions, 0, 1, axis=1)
    sums = np.einsum("c,ck,cl->kl", weights, basis, radiance(sky, directions))
    return np.asarray(sums / (4 * np.pi))
