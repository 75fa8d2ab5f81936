"""The deliberate bugs, each once as Python and once as a patch to the WGSL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

import gpu_evidence.api as ge

from ..shared.fresnel import reflected
from ..shared.ggx import ggx_lambda
from .interface import Glass, Rays
from .metal import Metal

Part = Literal["scattered", "normalisation", "energy"]
PARTS: tuple[Part, ...] = ("scattered", "normalisation", "energy")


class SwappedIndices(Glass):
    def indices(self, ray: Rays) -> tuple[ge.Array, ge.Array]:
        return ray.eta_t, ray.eta_i


class FlippedTangent(Glass):
    def refracted(self, ray: Rays) -> ge.Array:
        return reflected(super().refracted(ray), ray.normal)


class FresnelTwice(Glass):
    def reflection_weight(self, ray: Rays) -> ge.Array:
        return self.fresnel(ray)


class NoIndexRatio(Glass):
    def refraction_weight(self, ray: Rays) -> ge.Array:
        return np.ones_like(ray.eta_i)


class Unprojected(Metal):
    def projected(self, density: ge.Array, cosine: ge.Array) -> ge.Array:
        return density


class Separable(Metal):
    def masking(self, cos_i: ge.Array, cos_o: ge.Array, alpha: float) -> ge.Array:
        return np.asarray(1 / ((1 + ggx_lambda(cos_i, alpha)) * (1 + ggx_lambda(cos_o, alpha))))


class Rescaled(Metal):
    def energy(self) -> ge.Array:
        energy = super().energy()
        return np.asarray(energy / energy[..., 3:])


@dataclass(frozen=True)
class Fault:
    """`passes` names the checks that are blind to this bug. `sum_patch` is for lane_sums.wgsl."""

    bug: str
    part: Part
    patch: Mapping[str, str]
    rejected_by: Sequence[str]
    passes: Sequence[str] = ()
    glass: type[Glass] = Glass
    metal: type[Metal] = Metal
    sum_patch: Mapping[str, str] = field(default_factory=dict)


FAULTS = {
    "swapped_indices": Fault(
        "the two indices of refraction are swapped",
        "scattered",
        {"vec2f(ray.eta_i, ray.eta_t)": "vec2f(ray.eta_t, ray.eta_i)"},
        ["critical", "fresnel"],
        glass=SwappedIndices,
    ),
    "flipped_tangent": Fault(
        "the refracted ray's tangential part has the wrong sign",
        "scattered",
        {"* normal - ratio * incident": "* normal + ratio * reflect(incident, normal)"},
        ["directions"],
        ["fresnel", "critical", "weights"],
        glass=FlippedTangent,
    ),
    "fresnel_twice": Fault(
        "a reflection chosen with probability F is weighted by F again",
        "scattered",
        {"let reflection_weight = 1.0;": "let reflection_weight = fresnel(ray);"},
        ["weights"],
        ["fresnel", "critical", "directions"],
        glass=FresnelTwice,
    ),
    "no_index_ratio": Fault(
        "refracted radiance is not scaled by the squared ratio of the indices",
        "scattered",
        {"(eta.x * eta.x) / (eta.y * eta.y)": "1.0"},
        ["weights"],
        ["fresnel", "critical", "directions"],
        glass=NoIndexRatio,
    ),
    "unprojected": Fault(
        "D is integrated without the cosine",
        "normalisation",
        {"ggx_distribution(UP, facet, alpha) * facet.z": "ggx_distribution(UP, facet, alpha)"},
        ["normalised"],
        metal=Unprojected,
    ),
    "separable_masking": Fault(
        "masking and shadowing are taken as independent",
        "energy",
        {
            "(1.0 + ggx_lambda(cos_i, alpha) + ggx_lambda(cos_o, alpha))": (
                "((1.0 + ggx_lambda(cos_i, alpha)) * (1.0 + ggx_lambda(cos_o, alpha)))"
            )
        },
        ["energy_values"],
        ["energy_bounds"],
        metal=Separable,
    ),
    "rescaled_energy": Fault(
        "the lobe is scaled so that white reflects everything",
        "energy",
        {},
        ["energy_values"],
        ["energy_bounds"],
        sum_patch={"= total;": "= total / total.w;"},
        metal=Rescaled,
    ),
}
