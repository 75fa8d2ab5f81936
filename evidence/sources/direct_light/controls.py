"""The planted bugs, each once as Python and once as a patch to the WGSL."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import LAMP
from ..shared.double_count import DOUBLE_COUNT_BUG, DOUBLE_COUNT_PATCH, DoubleCount
from ..shared.estimators import DirectLight
from .scene import SEGMENT


class Averaged(DirectLight):
    def combine(self, light: ge.Array, bsdf: ge.Array) -> ge.Array:
        return np.asarray((light + bsdf) / 2)


class AreaDensity(DirectLight):
    def light_density(self, distance: ge.Array, lamp_cosine: ge.Array) -> ge.Array:
        return np.full_like(distance, 1 / self.scene[LAMP].area)


class TwoSided(DirectLight):
    def lamp_cosine(self, directions: ge.Array) -> ge.Array:
        return np.asarray(abs(super().lamp_cosine(directions)))


class EndlessShadow(DirectLight):
    def visible(self, points: ge.Array, directions: ge.Array, distance: ge.Array) -> ge.Array:
        return super().visible(points, directions, np.full_like(distance, np.inf))


class NoBsdfTerm(DirectLight):
    def combine(self, light: ge.Array, bsdf: ge.Array) -> ge.Array:
        return light


_MIS, _LIGHT, _LARGE_MIS = ("mean", "mis"), ("mean", "light"), ("large_lamp", "mis")

# A symptom holds what the bug should make of a trial's mean, and how closely.
BUGS = [
    ge.Bug(
        "double_count",
        DOUBLE_COUNT_BUG,
        patch=DOUBLE_COUNT_PATCH,
        options={"model": DoubleCount, "tried": [_MIS]},
        rejected_by=["mean/mis"],
        symptom={_MIS: (0.2396, 0.009)},
    ),
    ge.Bug(
        "averaged",
        "mis averages its two weighted samples instead of adding them",
        patch={"return light_part + bsdf_part;": "return 0.5 * (light_part + bsdf_part);"},
        options={"model": Averaged, "tried": [_MIS]},
        rejected_by=["mean/mis"],
        symptom={_MIS: (0.0599, 5e-5)},
    ),
    ge.Bug(
        "area_density",
        "the light sample is divided by its density per area, not per steradian",
        patch={"distance * distance / (area * lamp_cosine)": "1.0 / area"},
        options={"model": AreaDensity, "tried": [_LIGHT]},
        rejected_by=["mean/light"],
        symptom={_LIGHT: (0.476, 5e-4)},
    ),
    ge.Bug(
        "two_sided",
        "the cosine at the lamp loses its sign, so the lamp's back shines",
        patch={"-scene.lamp_facing * direction.y": "abs(direction.y)"},
        options={"model": TwoSided, "tried": [("shadows", "light")]},
        rejected_by=["flipped/light"],
    ),
    ge.Bug(
        "endless_shadow",
        "the shadow ray does not end at its target",
        patch={"length * (1.0 - MARGIN)": "FAR"},
        options={"model": EndlessShadow, "tried": [SEGMENT]},
        rejected_by=["segment"],
    ),
    ge.Bug(
        "no_bsdf_term",
        "mis drops its BSDF sample, which hardly shows under the small lamp",
        patch={"return light_part + bsdf_part;": "return light_part;"},
        options={"model": NoBsdfTerm, "tried": [_MIS, _LARGE_MIS]},
        rejected_by=["large_lamp/mis"],
        symptom={_MIS: (0.119793, 3e-6), _LARGE_MIS: (5.11, 0.015)},
    ),
]
