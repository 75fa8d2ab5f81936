"""Reflection and refraction at a smooth interface.

Directions are unit vectors on the last axis and point away from the surface. The normal is on
the side of the incident direction, whose medium has the index `eta_i`.
"""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge


def reflected(incident: ge.Array, normal: ge.Array) -> ge.Array:
    return np.asarray(2 * np.vecdot(incident, normal)[..., None] * normal - incident)


def refracted(incident: ge.Array, normal: ge.Array, eta_i: ArrayLike, eta_t: ArrayLike) -> ge.Array:
    """The refracted direction, or the zero vector under total reflection."""
    cos_i = np.vecdot(incident, normal)
    ratio = _index(eta_i) / _index(eta_t)
    cos2_t = 1 - ratio**2 * (1 - cos_i**2)
    along_normal = ratio * cos_i - np.sqrt(np.maximum(cos2_t, 0))
    direction = along_normal[..., None] * normal - ratio[..., None] * incident
    return np.where(((cos2_t > 0) | (ratio == 1))[..., None], direction, 0)


def fresnel_dielectric(cos_i: ArrayLike, eta_i: ArrayLike, eta_t: ArrayLike) -> ge.Array:
    """The reflected share of unpolarised light."""
    c, relative = _cosine(cos_i), _index(eta_t) / _index(eta_i)
    cos2_t = 1 - (1 - c**2) / relative**2
    share = _unpolarised(c, np.sqrt(np.maximum(cos2_t, 0)), relative)
    return np.where(relative == 1, 0, np.where(cos2_t > 0, share, 1))


def fresnel_conductor(cos_i: ArrayLike, eta: ArrayLike, k: ArrayLike) -> ge.Array:
    """The same, from vacuum onto the complex index `eta + ik`."""
    absorption = np.asarray(k, np.float64)
    if not (np.isfinite(absorption) & (absorption >= 0)).all():
        raise ValueError(f"k must be finite and not negative, not {absorption}")
    c, index = _cosine(cos_i), _index(eta) + 1j * absorption
    return np.where(index == 1, 0, _unpolarised(c, np.sqrt(1 - (1 - c**2) / index**2), index))


def _unpolarised(cos_i: ge.Array, cos_t: ge.Array, relative: ge.Array) -> ge.Array:
    # Both cosines are 0 only in the cases that the callers replace.
    with np.errstate(invalid="ignore"):
        r_s = abs(cos_i - relative * cos_t) / abs(cos_i + relative * cos_t)
        r_p = abs(relative * cos_i - cos_t) / abs(relative * cos_i + cos_t)
    return np.asarray((r_s**2 + r_p**2) / 2)


def _index(eta: ArrayLike) -> ge.Array:
    index = np.asarray(eta, np.float64)
    if not (np.isfinite(index) & (index > 0)).all():
        raise ValueError(f"an index of refraction must be finite and positive, not {index}")
    return index


def _cosine(cos_i: ArrayLike) -> ge.Array:
    c = np.asarray(cos_i, np.float64)
    # The dot product of two unit vectors can leave the range by a few roundings.
    if not ((c >= -1e-12) & (c <= 1 + 1e-12)).all():
        raise ValueError(f"the cosine of incidence must lie in [0, 1], not {c}")
    return np.asarray(np.clip(c, 0, 1))
