"""The planted bugs, each once as Python and once as a patch to the WGSL."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.fresnel import reflected
from ..shared.ggx import ggx_lambda
from .interface import CASES, ORDINARY, Glass, Rays, Scattered
from .metal import ALPHAS, Metal
from .scene import Limits

_RAY_LAWS = ["fresnel", "critical", "directions"]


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


# `part` is what is measured with the bug, and `passes` names the checks that are blind to it.
BUGS = [
    ge.Bug(
        "swapped_indices",
        "the two indices of refraction are swapped",
        patch={"vec2f(ray.eta_i, ray.eta_t)": "vec2f(ray.eta_t, ray.eta_i)"},
        options={"part": "scattered", "glass": SwappedIndices},
        rejected_by=["critical", "fresnel"],
    ),
    ge.Bug(
        "flipped_tangent",
        "the refracted ray's tangential part has the wrong sign",
        patch={"* normal - ratio * incident": "* normal + ratio * reflect(incident, normal)"},
        options={"part": "scattered", "glass": FlippedTangent},
        rejected_by=["directions"],
        passes=["fresnel", "critical", "weights"],
    ),
    ge.Bug(
        "fresnel_twice",
        "a reflection chosen with probability F is weighted by F again",
        patch={"let reflection_weight = 1.0;": "let reflection_weight = fresnel(ray);"},
        options={"part": "scattered", "glass": FresnelTwice},
        rejected_by=["weights"],
        passes=_RAY_LAWS,
    ),
    ge.Bug(
        "no_index_ratio",
        "refracted radiance is not scaled by the squared ratio of the indices",
        patch={"(eta.x * eta.x) / (eta.y * eta.y)": "1.0"},
        options={"part": "scattered", "glass": NoIndexRatio},
        rejected_by=["weights"],
        passes=_RAY_LAWS,
    ),
    ge.Bug(
        "unprojected",
        "D is integrated without the cosine",
        patch={"(UP, facet, alpha) * facet.z": "(UP, facet, alpha)"},
        options={"part": "normalisation", "metal": Unprojected},
        rejected_by=["normalised"],
    ),
    ge.Bug(
        "separable_masking",
        "masking and shadowing are taken as independent",
        patch={
            "(1.0 + ggx_lambda(cos_i, alpha) + ggx_lambda(cos_o, alpha))": (
                "((1.0 + ggx_lambda(cos_i, alpha)) * (1.0 + ggx_lambda(cos_o, alpha)))"
            )
        },
        options={"part": "energy", "metal": Separable},
        rejected_by=["energy_values"],
        passes=["energy_bounds"],
    ),
    ge.Bug(
        "rescaled_energy",
        "the lobe is scaled so that white reflects everything",
        patch={"= total;": "= total / total.w;"},
        options={"part": "energy", "metal": Rescaled},
        rejected_by=["energy_values"],
        passes=["energy_bounds"],
    ),
]


def signature(fault: str, faulty: ge.Array, sound: ge.Array, limits: Limits) -> Iterator[ge.Check]:
    reason = "what this bug should look like, to rounding or to the digits given"
    if fault == "unprojected":
        root = np.sqrt(1 - np.square(ALPHAS))
        closed_form = 1 + np.square(ALPHAS) * np.arctanh(root) / root
        yield ge.close(
            "integrals", faulty, closed_form, limits.normalised.limit * closed_form, reason
        )
    elif fault == "separable_masking":
        yield ge.close("same_head_on", faulty[:, :, 0], sound[:, :, 0], limits.energy.limit, reason)
        white = faulty[-1, -1, -1, 3]
        yield ge.close("darker_at_75_degrees", white, 0.6274, 5e-5 + limits.energy.limit, reason)
    elif fault == "rescaled_energy":
        yield ge.close("white_is_1", faulty[..., 3], 1, limits.value.limit, reason)
    elif fault == "swapped_indices":
        leak = Scattered.from_table(faulty).refracted[CASES["exit_42"]]
        yield ge.close("leaks_at_42_degrees", np.linalg.norm(leak), 1, limits.value.limit, reason)
    elif fault == "flipped_tangent":
        sizes = abs(faulty[ORDINARY]), abs(sound[ORDINARY])
        yield ge.close("only_signs_differ", *sizes, limits.value.limit, reason)
    elif fault == "fresnel_twice":
        wrong, right = Scattered.from_table(faulty[ORDINARY]), Scattered.from_table(sound[ORDINARY])
        share = wrong.fresnel * wrong.reflection_weight
        yield ge.close("reflects_f_squared", share, right.fresnel**2, limits.value.limit, reason)
    else:
        weights = Scattered.from_table(faulty).refraction_weight
        round_trip = weights[CASES["enter_0"]] * weights[CASES["exit_0"]]
        yield ge.close("round_trip_still_1", round_trip, 1, limits.value.limit, reason)
