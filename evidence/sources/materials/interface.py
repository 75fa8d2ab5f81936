"""The smooth interface: the rays put to it, and what it makes of them."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.fresnel import fresnel_dielectric, reflected, refracted

GLASS = 1.5
SIDES = {"enter": (1, GLASS), "exit": (GLASS, 1)}
DEGREES = (0, 30, 40, 42, 60, 80)
CASES = {f"{side}_{angle}": row for row, (side, angle) in enumerate(product(SIDES, DEGREES))}
CRITICAL_ANGLE = float(np.arcsin(1 / GLASS))
COSINES = np.array([0.1, 0.5, 1])

# The rows of `rays`.
UPRIGHT, ORDINARY = slice(0, 12), slice(0, 24)
BELOW_CRITICAL, ABOVE_CRITICAL, MATCHED = 24, 25, 26
AT_COSINES = slice(27, 30)

EVENT_SEEDS, EVENT_DRAWS = range(1, 9), 65536
EVENT_WORDS = ge.RandomWords(seed=23, count=len(EVENT_SEEDS) * EVENT_DRAWS)
"""What the GPU draws from."""


class Rays(NamedTuple):
    incident: ge.Array
    eta_i: ge.Array
    normal: ge.Array
    eta_t: ge.Array


class Scattered(NamedTuple):
    """One row a ray. A ray that is not refracted has the zero vector there."""

    reflected: ge.Array
    fresnel: ge.Array
    refracted: ge.Array
    reflection_weight: ge.Array
    refraction_weight: ge.Array

    @classmethod
    def from_table(cls, table: ge.Array) -> "Scattered":
        return cls(table[:, :3], table[:, 3], table[:, 4:7], table[:, 7], table[:, 8])


def rays(critical_step: float) -> Rays:
    """The cases about +z and again about +y, then the single rays that the checks need."""
    cases = [(np.radians(angle), *SIDES[side]) for side, angle in product(SIDES, DEGREES)]
    angle, eta_i, eta_t = np.transpose(
        [
            *cases,
            *cases,
            (CRITICAL_ANGLE - critical_step, *SIDES["exit"]),
            (CRITICAL_ANGLE + critical_step, *SIDES["exit"]),
            (np.pi / 2, GLASS, GLASS),
            *((np.arccos(cosine), *SIDES["enter"]) for cosine in COSINES),
        ]
    )
    normal = np.tile((0.0, 0.0, 1.0), (len(angle), 1))
    normal[UPRIGHT.stop : ORDINARY.stop] = (0, 1, 0)
    incident = np.outer(np.sin(angle), (1, 0, 0)) + np.cos(angle)[:, None] * normal
    incident[MATCHED] = (1, 0, 0)
    return Rays(incident, eta_i, normal, eta_t)


class Glass:
    """Each step is a method, so that a control can replace exactly one."""

    def indices(self, ray: Rays) -> tuple[ge.Array, ge.Array]:
        return ray.eta_i, ray.eta_t

    def fresnel(self, ray: Rays) -> ge.Array:
        return fresnel_dielectric(np.vecdot(ray.incident, ray.normal), *self.indices(ray))

    def refracted(self, ray: Rays) -> ge.Array:
        return refracted(ray.incident, ray.normal, *self.indices(ray))

    def reflection_weight(self, ray: Rays) -> ge.Array:
        # Choosing the reflection with probability F already accounts for F.
        return np.ones_like(ray.eta_i)

    def refraction_weight(self, ray: Rays) -> ge.Array:
        eta_i, eta_t = self.indices(ray)
        return np.asarray((eta_i / eta_t) ** 2)

    def reflects(self, ray: Rays, uniforms: ArrayLike) -> ge.Array:
        """The event that each uniform picks for each ray, with the rays on a new first axis."""
        return np.asarray(np.greater.outer(self.fresnel(ray), uniforms))

    def scatter(self, ray: Rays) -> ge.Array:
        """The table that `Scattered.from_table` reads."""
        mirrored = reflected(ray.incident, ray.normal)
        weights = self.reflection_weight(ray), self.refraction_weight(ray)
        return np.column_stack([mirrored, self.fresnel(ray), self.refracted(ray), *weights])
