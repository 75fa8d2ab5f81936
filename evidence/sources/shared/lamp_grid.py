"""The midpoint rule over the lamp: the estimators' common mean, and the variance of each."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from .box import LAMP_RADIANCE, Surfaces, require_count
from .estimators import DirectLight, Sample, chunks


def lamp_integral(light: DirectLight, at: Surfaces, grid: int) -> ge.Array:
    total = np.zeros(at.points.shape[1])
    for surfaces, sample in _midpoint_samples(light, at, grid):
        total[surfaces] += sample.value.sum(axis=1)
    return total / grid**2


def round_variances(light: DirectLight, at: Surfaces, grid: int) -> ge.Array:
    """The variance of one round, of shape (estimators, surfaces)."""
    moments = np.zeros((5, at.points.shape[1]))
    for surfaces, (value, light_density, bsdf_density) in _midpoint_samples(light, at, grid):
        weight = light.weight(light_density, bsdf_density)
        # A BSDF sample that hits is worth Le, and value / Le is its density on the lamp.
        terms = (value, value**2, weight * value, (weight * value) ** 2, (1 - weight) ** 2 * value)
        moments[:, surfaces] += [term.sum(axis=1) for term in terms]
    mean, square, light_part, light_square, bsdf_square = moments / grid**2
    mis = light_square - light_part**2 + LAMP_RADIANCE * bsdf_square - (mean - light_part) ** 2
    return np.array([LAMP_RADIANCE * mean - mean**2, square - mean**2, mis])


def _midpoint_samples(
    light: DirectLight, at: Surfaces, grid: int
) -> Iterator[tuple[slice, Sample]]:
    require_count("the grid", grid)
    u, v = (np.indices((grid, grid)).reshape(2, -1) + 0.5) / grid
    for surfaces, cells in chunks(at.points.shape[1], grid**2):
        yield surfaces, light.light_sample(at.take(surfaces), u[cells], v[cells])
