"""The planted bugs: one for each layer's test, one in the paths and one in the statistics."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX
from ..shared.colour import quantise
from ..shared.double_count import DOUBLE_COUNT_BUG, DOUBLE_COUNT_PATCH, DoubleCount
from .renderer import Renderer
from .scene import ALBEDO

DEPTH_2_AS_FULL = ge.Bug(
    "depth_2_as_full",
    "paths end at their second hit, and the result is passed off as the full answer",
    patch={"trace(&random, runs.depth)": "trace(&random, 2u)"},
    rejected_by=["path_mean"],
)
NO_BESSEL_FACTOR = ge.Bug(
    "no_bessel_factor",
    "the factor (M - 1) / M is left out of the identity",
    rejected_by=["identity"],
)


class LateHit(Renderer):
    def sphere_distance(self, origin: ge.Array, direction: ge.Array) -> float:
        return super().sphere_distance(origin, direction) + 0.1


class NoPi(Renderer):
    def lambert(self, albedo: float) -> float:
        return albedo


class CountsTwice(Renderer):
    light = DoubleCount(BOX)


class NoCurve(Renderer):
    def encode(self, linear: float) -> int:
        return int(quantise(linear))


# A symptom is the value that the bug should give, and how closely.
LAYER_BUGS = [
    ge.Bug(
        "late_hit",
        "0.1 is added to the hit distance",
        patch={"return nearest - ": "return 0.1 + nearest - "},
        options={"renderer": LateHit},
        rejected_by=["geometry"],
        symptom=(2.1, 1e-5),
    ),
    ge.Bug(
        "no_pi",
        "the Lambert BRDF lacks its 1 / pi",
        patch={"return reflectance / PI;": "return reflectance;"},
        options={"renderer": NoPi},
        rejected_by=["material"],
        symptom=(ALBEDO * np.pi, 1e-4),
    ),
    ge.Bug(
        "double_count",
        DOUBLE_COUNT_BUG,
        patch=DOUBLE_COUNT_PATCH,
        options={"renderer": CountsTwice},
        rejected_by=["sampling"],
        symptom=(0.3686, 0.027),
    ),
    ge.Bug(
        "no_curve",
        "linear values are scaled to 255 without the sRGB curve",
        patch={"srgb(vec3f(linear)).x": "linear"},
        options={"renderer": NoCurve},
        rejected_by=["output"],
        symptom=(128, 0),
    ),
]
