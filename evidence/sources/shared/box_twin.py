"""Some pixels of a GPU's images, computed in float64 from the GPU's own random numbers."""

from collections.abc import Sequence

import numpy as np

import gpu_evidence.api as ge

from .box import LAMP
from .box_camera import view
from .box_gpu import estimates_of
from .estimators import ESTIMATORS, IN_THE_BOX
from .hemisphere import AZIMUTH_ERROR
from .uniforms import Streams

_PIXELS = 200
_NUMBERS_USED = {"light": slice(0, 2), "bsdf": slice(2, 4), "mis": slice(0, 4)}


def image_twins(side: int, rounds: int, seeds: Sequence[int]) -> dict[str, ge.Array]:
    """`twin/bounds` holds the least and the most estimate, as (estimator, 2, seed, pixel)."""
    seen, on_walls = view(side), view(side, range(side**2))
    candidates = np.flatnonzero((seen.faces < LAMP) & (seen.faces == on_walls.faces))
    pixels = candidates[:: len(candidates) // _PIXELS | 1]
    at = seen.surfaces.take(np.tile(pixels, len(seeds)))
    numbers = Streams(np.array(seeds)[:, None], pixels).draw(4 * rounds).T.reshape(-1, rounds, 4)
    turned = [np.add(numbers, (0, 0, 0, turn)) for turn in (-AZIMUTH_ERROR, 0, AZIMUTH_ERROR)]
    bounds = []
    for name in ESTIMATORS:
        values = [IN_THE_BOX.rounds(name, at, each[..., _NUMBERS_USED[name]]) for each in turned]
        bounds.append([np.min(values, axis=0).mean(axis=1), np.max(values, axis=0).mean(axis=1)])
    return {"twin/pixels": pixels, "twin/bounds": np.reshape(bounds, (3, 2, len(seeds), -1))}


def same_pixels(
    reference: ge.Reference, case: ge.CaseResult, estimator: str, name: str
) -> ge.Check:
    """Compares the first of the images that `render_steps` saved as `name` with their twins."""
    least, most = reference["twin/bounds"][ESTIMATORS.index(estimator)]
    estimates = estimates_of(case, name)[: len(least), reference["twin/pixels"]]
    reason = (
        "the same numbers in float64, under any error that WGSL allows sine and cosine; then"
        " relative 1e-4 for the sum in f32, and the rounding to f16"
    )
    tolerance = (most - least) / 2 + ge.relative(1e-4) + ge.ulps(1)
    return ge.close(f"same_pixels/{estimator}", estimates, (most + least) / 2, tolerance, reason)
