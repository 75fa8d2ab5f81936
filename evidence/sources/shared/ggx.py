"""The GGX microfacet model, with single scattering and height-correlated masking.

Directions are unit vectors on the last axis and point away from the surface. `alpha` is the
distribution's own parameter, not a "roughness" to be squared.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

Masking = Callable[[ge.Array, ge.Array, float], ge.Array]


def ggx_distribution(cos_half: ArrayLike, alpha: float) -> ge.Array:
    """D: microfacet area per steradian of normals, per unit of surface area."""
    alpha2 = _squared(alpha)
    return np.asarray(alpha2 / (np.pi * (np.square(cos_half) * (alpha2 - 1) + 1) ** 2))


def ggx_lambda(cosine: ArrayLike, alpha: float) -> ge.Array:
    """Smith's hidden area per visible area, for a positive cosine."""
    return np.asarray((np.sqrt(1 + _squared(alpha) * (1 / np.square(cosine) - 1)) - 1) / 2)


def ggx_masking(cos_i: ge.Array, cos_o: ge.Array, alpha: float) -> ge.Array:
    return np.asarray(1 / (1 + ggx_lambda(cos_i, alpha) + ggx_lambda(cos_o, alpha)))


def half_vector(incident: ge.Array, outgoing: ge.Array) -> ge.Array:
    """Opposite directions have none and give the zero vector."""
    total = incident + outgoing
    length = np.sqrt(np.vecdot(total, total))
    return np.asarray(total / np.where(length > 0, length, 1)[..., None])


def ggx_brdf(
    normal: ge.Array,
    incident: ge.Array,
    outgoing: ge.Array,
    alpha: float,
    masking: Masking = ggx_masking,
) -> ge.Array:
    """The BRDF of perfect mirror facets. Multiply by Fresnel at `outgoing . half_vector`."""
    if not all(np.isfinite(vector).all() for vector in (normal, incident, outgoing)):
        raise ValueError("directions must be finite")
    cos_i, cos_o = np.vecdot(normal, incident), np.vecdot(normal, outgoing)
    above = (cos_i > 0) & (cos_o > 0)
    cos_i, cos_o = np.where(above, cos_i, 1), np.where(above, cos_o, 1)
    facets = ggx_distribution(np.vecdot(normal, half_vector(incident, outgoing)), alpha)
    return np.where(above, facets * masking(cos_i, cos_o, alpha) / (4 * cos_i * cos_o), 0)


def _squared(alpha: float) -> float:
    if not 0 < alpha < np.inf:
        raise ValueError(f"alpha must be finite and positive, not {alpha}")
    return alpha**2
