"""Three estimators of the light that a white Lambert surface reflects straight from the lamp."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import gpu_evidence.api as ge

from .box import BOX, LAMP, LAMP_RADIANCE, MARGIN, Scene, Surfaces, require_count, unblocked
from .hemisphere import cosine_direction

ESTIMATORS = ("bsdf", "light", "mis")
CHUNK = 8192
"""Samples per NumPy call: few enough to stay in the cache, many enough to hide the call."""

# Once glibc has freed one block this large, it keeps that much heap. Otherwise it returns the
# temporaries to the system after every chunk, and page faults halve the rate.
np.empty(1 << 21)

Uniforms = Callable[[tuple[int, ...]], ge.Array]


class Sample(NamedTuple):
    """A sample's value, and the density per steradian that each strategy gives its direction."""

    value: ge.Array
    light_density: ge.Array
    bsdf_density: ge.Array


def draws_per_round(estimator: str) -> int:
    if estimator not in ESTIMATORS:
        raise ValueError(f"unknown estimator {estimator!r}; choose from {', '.join(ESTIMATORS)}")
    return 4 if estimator == "mis" else 2


@dataclass(frozen=True)
class DirectLight:
    """Each step is a method, so that a control can replace exactly one."""

    scene: Scene

    def lamp_cosine(self, directions: ge.Array) -> ge.Array:
        return np.asarray(-self.scene[LAMP].facing * directions[1])

    def light_density(self, distance: ge.Array, lamp_cosine: ge.Array) -> ge.Array:
        return np.asarray(distance**2 / (self.scene[LAMP].area * lamp_cosine))

    def visible(self, points: ge.Array, directions: ge.Array, distance: ge.Array) -> ge.Array:
        return unblocked(self.scene, points, directions, distance)

    def weight(self, own: ge.Array, other: ge.Array) -> ge.Array:
        """The power heuristic."""
        return np.asarray(own**2 / (own**2 + other**2))

    def combine(self, light: ge.Array, bsdf: ge.Array) -> ge.Array:
        return np.asarray(light + bsdf)

    def light_sample(self, at: Surfaces, u: ge.Array, v: ge.Array) -> Sample:
        lamp, points = self.scene[LAMP], at.points[..., None]
        x = lamp.half_side * (2 * u - 1) - points[0]
        y = lamp.level - points[1]
        z = lamp.half_side * (2 * v - 1) - points[2]
        distance = np.sqrt(x * x + y * y + z * z)
        directions = np.empty((3, *distance.shape))
        for component, offset in zip(directions, (x, y, z), strict=True):
            np.divide(offset, distance, out=component)
        lit, light_density, bsdf_density = self._arrival(at, directions, distance)
        value = np.where(lit, LAMP_RADIANCE * bsdf_density / light_density, 0)
        return Sample(value, light_density, bsdf_density)

    def bsdf_sample(self, at: Surfaces, u: ge.Array, v: ge.Array) -> Sample:
        lamp, points = self.scene[LAMP], at.points[..., None]
        directions = cosine_direction(at.normals.T[:, None], u, v).transpose(2, 0, 1)
        distance = lamp.plane_distance(points, directions)
        aimed = (distance > MARGIN) & lamp.covers(points, directions, distance)
        # A ray that misses gets no length, which spares it the shadow test.
        lit, *densities = self._arrival(at, directions, np.where(aimed, distance, 0))
        return Sample(np.where(aimed & lit, LAMP_RADIANCE, 0), *densities)

    def _arrival(
        self, at: Surfaces, directions: ge.Array, distance: ge.Array
    ) -> tuple[ge.Array, ge.Array, ge.Array]:
        cosine = np.einsum("ap,apn->pn", at.normals, directions)
        lamp_cosine = self.lamp_cosine(directions)
        lit = (cosine > 0) & (lamp_cosine > 0)
        lit &= self.visible(at.points[..., None], directions, distance)
        # The floor keeps the densities of unlit samples finite; their value is 0 anyway.
        light_density = self.light_density(distance, np.maximum(lamp_cosine, 1e-30))
        return lit, light_density, np.maximum(cosine, 1e-30) * (1 / np.pi)

    def rounds(self, estimator: str, at: Surfaces, uniforms: ge.Array) -> ge.Array:
        """The value of each round, from uniforms of shape (surfaces, rounds, draws per round)."""
        if uniforms.shape[-1] != draws_per_round(estimator):
            raise ValueError(f"{estimator} cannot use {uniforms.shape[-1]} numbers a round")
        numbers = uniforms.transpose(2, 0, 1)
        if estimator == "light":
            return self.light_sample(at, *numbers).value
        if estimator == "bsdf":
            return self.bsdf_sample(at, *numbers).value
        light, bsdf = self.light_sample(at, *numbers[:2]), self.bsdf_sample(at, *numbers[2:])
        return self.combine(
            light.value * self.weight(light.light_density, light.bsdf_density),
            bsdf.value * self.weight(bsdf.bsdf_density, bsdf.light_density),
        )

    def mean(self, estimator: str, at: Surfaces, rounds: int, uniforms: Uniforms) -> ge.Array:
        """The mean of `rounds` rounds at each surface, which use the stream one after another."""
        draws = draws_per_round(estimator)
        total = np.zeros(at.points.shape[1])
        for surfaces, part in chunks(len(total), rounds):
            numbers = uniforms((len(total[surfaces]), part.stop - part.start, draws))
            total[surfaces] += self.rounds(estimator, at.take(surfaces), numbers).sum(axis=1)
        return total / rounds


def chunks(surfaces: int, samples: int) -> Iterator[tuple[slice, slice]]:
    """Covers a (surfaces, samples) table in row order, `CHUNK` cells at a time."""
    require_count("the number of samples", samples)
    rows = max(CHUNK // samples, 1)
    for row in range(0, surfaces, rows):
        for start in range(0, samples, CHUNK):
            yield slice(row, row + rows), slice(start, min(start + CHUNK, samples))


IN_THE_BOX = DirectLight(BOX)
