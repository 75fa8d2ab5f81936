"""The three materials in float64, for rays with xyz on their first axis."""

import numpy as np

import gpu_evidence.api as ge

from ..shared import fresnel, ggx
from ..shared.hemisphere import cosine_direction, tangent_frame
from .intersect import dot, unit
from .scene import Kind, Material


def respond(
    material: Material, normal: ge.Array, outgoing: ge.Array, incident: ge.Array
) -> tuple[ge.Array, ge.Array]:
    """The BSDF times the cosine, and the density with which `scatter` picks `incident`."""
    cos_i = np.maximum(dot(normal, incident), 0)
    values, k, alpha = np.array(material.values)[:, None], np.array(material.k), material.alpha
    if material.kind == Kind.LAMBERT:
        return values * cos_i / np.pi, cos_i / np.pi
    cos_o, facet = dot(normal, outgoing), unit(incident + outgoing)
    share = fresnel.fresnel_conductor(dot(outgoing, facet), values, k[:, None])
    value = share * ggx.ggx_brdf(normal.T, incident.T, outgoing.T, alpha) * cos_i
    visible = 1 + ggx.ggx_lambda(cos_o, alpha)
    return value, ggx.ggx_distribution(dot(normal, facet), alpha) / (4 * cos_o * visible)


def scatter(
    material: Material, normal: ge.Array, outgoing: ge.Array, u: ge.Array
) -> tuple[ge.Array, ge.Array, ge.Array]:
    """Direction, weight and density, from two rows of uniforms. Glass has the density 0."""
    if material.kind == Kind.GLASS:
        return *_through_glass(material.values[0], normal, outgoing, u[0]), np.zeros_like(u[0])
    if material.kind == Kind.LAMBERT:
        incident = cosine_direction(normal.T, u[0], u[1]).T
    else:
        facet = _visible_facet(normal, outgoing, material.alpha, u)
        incident = fresnel.reflected(outgoing.T, facet.T).T
    value, density = respond(material, normal, outgoing, incident)
    return incident, value / density, density


def _through_glass(
    index: float, outward: ge.Array, outgoing: ge.Array, u: ge.Array
) -> tuple[ge.Array, ge.Array]:
    outside = dot(outward, outgoing) > 0
    normal = np.where(outside, outward, -outward)
    near, far = np.where(outside, 1, index), np.where(outside, index, 1)
    reflects = u < fresnel.fresnel_dielectric(dot(normal, outgoing), near, far)
    reflected = fresnel.reflected(outgoing.T, normal.T).T
    refracted = fresnel.refracted(outgoing.T, normal.T, near, far).T
    return np.where(reflects, reflected, refracted), np.where(reflects, 1, (near / far) ** 2)


def _visible_facet(normal: ge.Array, outgoing: ge.Array, alpha: float, u: ge.Array) -> ge.Array:
    """Where the surface is stretched to a hemisphere, reflections fill a cap uniformly."""
    frame = np.array([*(axis.T for axis in tangent_frame(normal.T)), normal])
    stretch = np.array([[alpha], [alpha], [1]])
    view = unit(stretch * np.einsum("ijn,jn->in", frame, outgoing))
    z = 1 - u[0] * (1 + view[2])
    radius, azimuth = np.sqrt(1 - z * z), 2 * np.pi * u[1]
    on_cap = np.array([radius * np.cos(azimuth), radius * np.sin(azimuth), z])
    return np.asarray(np.einsum("ijn,in->jn", frame, unit(stretch * (on_cap + view))))
