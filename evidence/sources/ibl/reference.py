"""IBL, the seeded path picture, the probe, and the truth that both approximate."""

import numpy as np

import gpu_evidence.api as ge

from .scene import PROBE, SKY, TILTED_SKY, picture, radiance, shade, visible_receiver
from .shadow import by_quadrature, closed_form, open_sky, past_blocker, trace

GRID_ROWS = (16, 64)
PICTURE_SEED, PICTURE_SAMPLES = 20261001, 2048
PROBE_SEEDS, PROBE_SAMPLES = range(1, 9), 131072


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    shaded, normals = visible_receiver()
    grids = [grid(rows) for rows in GRID_ROWS]
    flat_grids = [(cells, np.full(len(cells), 4 * np.pi / len(cells))) for cells, _ in grids]
    coefficients = np.array([project(SKY, *cells) for cells in grids])
    tilted = project(TILTED_SKY, *grids[-1])
    (path,) = trace(normals, PICTURE_SAMPLES, PICTURE_SEED, past_blocker)
    probe = [trace(PROBE[None], PROBE_SAMPLES, s, open_sky, past_blocker) for s in PROBE_SEEDS]
    return {
        "shaded": shaded,
        "coefficients": coefficients,
        "solid_angles": np.array([weights.sum() for _, weights in grids]),
        "equal_weights/coefficients": np.array([project(SKY, *cells) for cells in flat_grids]),
        "equal_weights/solid_angles": np.array([weights.sum() for _, weights in flat_grids]),
        "tilted_coefficients": tilted,
        "ibl": picture(shaded, shade(coefficients[-1], normals)),
        "tilted_ibl": picture(shaded, shade(tilted, normals)),
        "path": picture(shaded, path),
        "shadowed": picture(shaded, by_quadrature(normals)),
        "probe/unoccluded": np.array(probe)[:, 0, 0],
        "probe/occluded": np.array(probe)[:, 1, 0],
        "probe/closed_form": closed_form(PROBE),
        "probe/quadrature": by_quadrature(PROBE[None])[0],
    }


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
