"""The same estimator in float64. Its shadow rays test walls too."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.hemisphere import AZIMUTH_ERROR
from ..shared.uniforms import Streams
from .checks import Estimate
from .intersect import distances, dot, outward_normals, unit
from .scatter import respond, scatter
from .scene import (
    EYE,
    HALF_VIEW,
    ROULETTE_DEPTH,
    SAMPLES,
    SCENES,
    TWIN_SAMPLES,
    TWIN_SEED,
    TWIN_WIDTH,
    WIDTH,
    Kind,
    Material,
    Scene,
)

_SAMPLES_AT_ONCE = 12
_SURFACE_GAP = 1e-9
_TURNED_TWINS = 6

Draw = Callable[[int, ge.Array], ge.Array]
"""So many uniforms for each of the paths with these ids, as (count, paths)."""


@dataclass
class _Paths:
    ids: ge.Array
    origin: ge.Array
    direction: ge.Array
    throughput: ge.Array
    density: ge.Array

    def where(self, chosen: ge.Array) -> "_Paths":
        return _Paths(*(field.compress(chosen, axis=-1) for field in vars(self).values()))


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    arrays = {}
    for seed, (name, scene) in enumerate(SCENES.items()):
        draw = _independent(np.random.default_rng(seed))
        rounds = range(SAMPLES[scale] // _SAMPLES_AT_ONCE)
        batches = [trace(scene, WIDTH, _SAMPLES_AT_ONCE, draw) for _ in rounds]
        images, segments = zip(*batches, strict=True)
        arrays[name] = Estimate.of_samples(np.concatenate(images)).packed()
        arrays[f"{name}_segments"] = np.mean(segments, axis=0)
        twin, *turned = (_twin(scene, turns) for turns in range(1 + _TURNED_TWINS))
        arrays[f"{name}_twin"] = twin
        arrays[f"{name}_twin_spread"] = np.abs(np.array(turned) - twin).max(axis=0)
    return arrays


def _independent(rng: np.random.Generator) -> Draw:
    return lambda count, ids: rng.random((count, len(ids)))


def _twin(scene: Scene, turns: int) -> ge.Array:
    """The film's sums from the GPU's own numbers.

    Unless `turns` is 0, it seeds the errors that WGSL allows, at their largest, in every azimuth.
    """
    pixels, rng = np.arange(TWIN_WIDTH**2), np.random.default_rng(turns)
    streams = Streams((TWIN_SEED << 20) + np.arange(TWIN_SAMPLES)[:, None], pixels)
    # The shader draws x before y.
    on_film = [streams.draw(2)[::-1]]

    def draw(count: int, ids: ge.Array) -> ge.Array:
        if on_film:
            return on_film.pop()
        numbers = streams.draw(count, ids)
        if turns and count == 2:
            numbers[1] += rng.choice([-AZIMUTH_ERROR, AZIMUTH_ERROR], len(ids))
        return numbers

    return np.asarray(trace(scene, TWIN_WIDTH, TWIN_SAMPLES, draw)[0].sum(axis=0))


def trace(scene: Scene, width: int, samples: int, draw: Draw) -> tuple[ge.Array, ge.Array]:
    """Images of one sample each, and the share of paths that reach each segment."""
    ids = np.arange(samples * width * width)
    y, x = (np.divmod(ids % width**2, width) + draw(2, ids)) * 2 / width - 1
    direction = unit(np.array([HALF_VIEW * x, -HALF_VIEW * y, -np.ones_like(x)]))
    origin = np.repeat(np.array(EYE)[:, None], len(ids), axis=1)
    paths = _Paths(ids, origin, direction, np.ones_like(origin), np.zeros_like(x))
    radiance, reached = np.zeros_like(origin), np.zeros(scene.depth)
    for depth in range(scene.depth):
        reached[depth] = len(paths.ids) / len(ids)
        paths = _extend(scene, paths, depth, radiance, draw)
    return radiance.T.reshape(-1, width, width, 3), reached


def _extend(scene: Scene, paths: _Paths, depth: int, radiance: ge.Array, draw: Draw) -> _Paths:
    """Adds one segment's light to `radiance` and returns the paths that go on."""
    candidates = distances(scene.shapes, paths.origin, paths.direction)
    distance = candidates.min(axis=0)
    nearest = np.where(np.isfinite(distance), candidates.argmin(axis=0), -1)
    onward = []
    for index, shape in enumerate(scene.shapes):
        hit = nearest == index
        part = paths.where(hit)
        part.origin = part.origin + distance[hit] * part.direction
        normal = outward_normals(shape, part.origin)
        if shape.material.kind != Kind.GLASS:
            front = dot(normal, part.direction) < 0
            hit[hit] = front
            part, normal = part.where(front), normal.compress(front, axis=1)
        if index == 0:
            by_light = distance[hit] ** 2 / -(scene.light[3] @ part.direction)
            share = np.where(part.density > 0, _power_heuristic(part.density, by_light), 1)
            radiance[:, part.ids] += part.throughput * np.outer(scene.radiance, share)
        if shape.material.kind != Kind.GLASS and depth + 1 < scene.depth:
            radiance[:, part.ids] += _direct_light(scene, shape.material, part, normal, draw)
        u = draw(2, part.ids)
        direction, weight, density = scatter(shape.material, normal, -part.direction, u)
        origin = part.origin + _SURFACE_GAP * np.sign(dot(normal, direction)) * normal
        onward.append((part.ids, origin, direction, part.throughput * weight, density))
    paths = _Paths(*(np.concatenate(field, axis=-1) for field in zip(*onward, strict=True)))
    brightest = paths.throughput.max(axis=0)
    survival = np.where(brightest > 0, 1.0, 0.0)
    if depth + 1 >= ROULETTE_DEPTH:
        survival = np.minimum(brightest, 0.95)
    survives = draw(1, paths.ids)[0] < survival
    paths = paths.where(survives)
    paths.throughput /= survival[survives]
    return paths


def _direct_light(
    scene: Scene, material: Material, at: _Paths, normal: ge.Array, draw: Draw
) -> ge.Array:
    corner, edge_u, edge_v, area_normal = scene.light
    origin = at.origin + _SURFACE_GAP * normal
    on_light = np.column_stack([edge_u, edge_v]) @ draw(2, at.ids) + corner[:, None]
    to_light = on_light - origin
    incident = unit(to_light)
    facing = -(area_normal @ incident)
    lit = (facing > 0) & (distances(scene.shapes, origin, to_light).min(axis=0) > 1 - 1e-6)
    density = dot(to_light, to_light) / np.where(lit, facing, 1)
    value, by_bsdf = respond(material, normal, -at.direction, incident)
    weight = np.where(lit, _power_heuristic(density, by_bsdf) / density, 0)
    return np.asarray(at.throughput * value * np.outer(scene.radiance, weight))


def _power_heuristic(used: ge.Array, other: ge.Array) -> ge.Array:
    return np.asarray(used**2 / (used**2 + other**2))
