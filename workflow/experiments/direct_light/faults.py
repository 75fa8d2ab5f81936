"""The deliberate bugs, each once as Python and once as a patch to the WGSL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import LAMP
from ..shared.double_count import DOUBLE_COUNT_BUG, DOUBLE_COUNT_PATCH, DoubleCount
from ..shared.estimators import DirectLight
from .trials import SEGMENT, Trial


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


@dataclass(frozen=True)
class Fault:
    """`means` holds what the bug should make of a trial's mean, and how closely."""

    bug: str
    model: type[DirectLight]
    patch: Mapping[str, str]
    trials: Sequence[Trial]
    rejected_by: str
    means: Mapping[Trial, tuple[float, float]] = field(default_factory=dict)


_MIS, _LIGHT, _LARGE_MIS = ("mean", "mis"), ("mean", "light"), ("large_lamp", "mis")
FAULTS = {
    "double_count": Fault(
        DOUBLE_COUNT_BUG,
        DoubleCount,
        DOUBLE_COUNT_PATCH,
        [_MIS],
        "mean/mis",
        {_MIS: (0.2396, 0.009)},
    ),
    "averaged": Fault(
        "mis averages its two weighted samples instead of adding them",
        Averaged,
        {"return light_part + bsdf_part;": "return 0.5 * (light_part + bsdf_part);"},
        [_MIS],
        "mean/mis",
        {_MIS: (0.0599, 5e-5)},
    ),
    "area_density": Fault(
        "the light sample is divided by its density per area, not per steradian",
        AreaDensity,
        {"distance * distance / (area * lamp_cosine)": "1.0 / area"},
        [_LIGHT],
        "mean/light",
        {_LIGHT: (0.476, 5e-4)},
    ),
    "two_sided": Fault(
        "the cosine at the lamp loses its sign, so the lamp's back shines",
        TwoSided,
        {"-scene.lamp_facing * direction.y": "abs(direction.y)"},
        [("shadows", "light")],
        "flipped/light",
    ),
    "endless_shadow": Fault(
        "the shadow ray does not end at its target",
        EndlessShadow,
        {"length * (1.0 - MARGIN)": "FAR"},
        [SEGMENT],
        "segment",
    ),
    "no_bsdf_term": Fault(
        "mis drops its BSDF sample, which hardly shows under the small lamp",
        NoBsdfTerm,
        {"return light_part + bsdf_part;": "return light_part;"},
        [_MIS, _LARGE_MIS],
        "large_lamp/mis",
        {_MIS: (0.119793, 3e-6), _LARGE_MIS: (5.11, 0.015)},
    ),
}
