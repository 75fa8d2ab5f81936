"""IBL, the seeded path picture, the probe, and the truth that both approximate."""

import numpy as np

import gpu_evidence.api as ge

from .quadrature import grid, project
from .scene import PROBE, SKY, TILTED_SKY, picture, shade, visible_receiver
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
