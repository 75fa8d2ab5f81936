"""The light that the blocker takes away: by Monte Carlo, by quadrature and in closed form."""

from collections.abc import Callable

import numpy as np

import gpu_evidence.api as ge

from ..shared.hemisphere import cosine_direction, tangent_frame
from ..shared.uniforms import Twister
from .scene import ALBEDO, BLOCKER_CENTRE, BLOCKER_RADIUS, SKY, radiance, shade

Visibility = Callable[[ge.Array, ge.Array], ge.Array]
"""From normals (points, 3) and directions (points, samples, 3) to whether the sky is seen."""

_RAY_OFFSET = 1e-7
_DIRECTIONS_PER_CHUNK = 1 << 15
_CONE_RINGS, _CONE_SPOKES = 16, 64


def past_blocker(normals: ge.Array, directions: ge.Array) -> ge.Array:
    to_centre = BLOCKER_CENTRE - normals * (1 + _RAY_OFFSET)
    tangent_length = np.sqrt(np.vecdot(to_centre, to_centre) - BLOCKER_RADIUS**2)
    return np.asarray(np.einsum("psk,pk->ps", directions, to_centre) < tangent_length[:, None])


def open_sky(normals: ge.Array, directions: ge.Array) -> ge.Array:
    return np.ones(directions.shape[:2], bool)


def trace(normals: ge.Array, samples: int, seed: int, *visibilities: Visibility) -> ge.Array:
    """One estimate for each visibility, all from the same directions: (visibility, point, RGB).

    One bounce is all there is, because the receiver is convex and the blocker black.
    """
    if samples < 1:
        raise ValueError(f"an estimate needs at least one sample, not {samples}")
    if not np.allclose(np.linalg.norm(normals, axis=-1), 1):
        raise ValueError("normals must have unit length")
    stream = Twister(seed)
    points_per_chunk = max(_DIRECTIONS_PER_CHUNK // samples, 1)
    estimates = []
    for chunk in np.split(normals, range(points_per_chunk, len(normals), points_per_chunk)):
        u, v = np.moveaxis(stream.uniforms((len(chunk), samples, 2)), -1, 0)
        directions = cosine_direction(chunk[:, None], u, v)
        weights = [visible(chunk, directions) / samples for visible in visibilities]
        estimates.append([_reflected(directions, weight) for weight in weights])
    return np.concatenate(estimates, axis=1)


def by_quadrature(normals: ge.Array) -> ge.Array:
    """The shadowed light without noise: Gauss-Legendre rings over the blocker's cone."""
    axis, rim = _cone(normals)
    nodes, ring_weights = np.polynomial.legendre.leggauss(_CONE_RINGS)
    azimuth = 2 * np.pi * (np.arange(_CONE_SPOKES) + 0.5) / _CONE_SPOKES
    tangent, bitangent = (vector[:, None] for vector in tangent_frame(axis))
    spokes = np.cos(azimuth)[:, None] * tangent + np.sin(azimuth)[:, None] * bitangent
    light = shade(SKY, normals)
    for node, ring_weight in zip(nodes, ring_weights, strict=True):
        cosine = (rim + (1 - rim) * (node + 1) / 2)[..., None]
        directions = cosine * axis[:, None] + np.sqrt(1 - cosine**2) * spokes
        facing = np.maximum(np.einsum("psk,pk->ps", directions, normals), 0)
        light -= _reflected(directions, facing * ring_weight * (1 - rim) / _CONE_SPOKES)
    return light


def closed_form(normal: ge.Array) -> ge.Array:
    """The shadowed light at a point that sees the whole blocker above its horizon."""
    axis, (rim,) = _cone(normal)
    facing, sine_squared = normal @ axis, 1 - rim**2
    if facing < np.sqrt(sine_squared):
        raise ValueError("the closed form needs the whole blocker above the horizon")
    # The cone's second moments of direction, along its axis and across it.
    along = 2 * np.pi / 3 * (1 - rim**3)
    across = np.pi * (1 - rim) - along / 2
    moment = across * normal + (along - across) * facing * axis
    blocked = SKY[0] * np.pi * sine_squared * facing + moment @ SKY[1:]
    return np.asarray(shade(SKY, normal) - ALBEDO / np.pi * blocked)


def _cone(points: ge.Array) -> tuple[ge.Array, ge.Array]:
    """The axis of the cone that the blocker fills, and the cosine of its half-angle."""
    to_centre = BLOCKER_CENTRE - points
    distance = np.linalg.norm(to_centre, axis=-1, keepdims=True)
    return to_centre / distance, np.sqrt(1 - (BLOCKER_RADIUS / distance) ** 2)


def _reflected(directions: ge.Array, weights: ge.Array) -> ge.Array:
    """The weighted sum of albedo times radiance, for each point."""
    return np.asarray(ALBEDO * (weights[:, None] @ radiance(SKY, directions))[:, 0])
