"""The float64 measurements, and the twins of the GPU's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, GREY, LAMP, LAMP_RADIANCE, PROBE
from ..shared.box_camera import render, truth, view
from ..shared.box_twin import image_twins
from ..shared.estimators import ESTIMATORS, IN_THE_BOX, DirectLight, Uniforms, draws_per_round
from ..shared.lamp_grid import lamp_integral, round_variances
from ..shared.uniforms import Twister, uniforms_from_words
from . import scene
from .controls import BUGS
from .scene import LAMPS, RUN_ROUNDS, SAMPLE_ROUNDS, key

Arrays = Iterator[tuple[str, ge.Array]]


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    seen = view(scene.IMAGE_SIDE)
    images = [render(seen, name, scene.IMAGE_ROUNDS, scene.IMAGE_SEED) for name in ESTIMATORS]
    arrays = truth(scene.IMAGE_SIDE, scene.IMAGE_GRID) | {"images": np.array(images)}
    for trial, box in LAMPS.items():
        light = DirectLight(box)
        arrays[key("grids", trial)] = GREY * np.hstack(
            [lamp_integral(light, PROBE, grid) for grid in scene.GRIDS]
        )
        arrays[key("sigma", trial)] = GREY * np.sqrt(round_variances(light, PROBE, 256)[:, 0])
    large = DirectLight(LAMPS["large_lamp"])
    coarse = [lamp_integral(large, PROBE, grid) for grid in scene.COARSE_GRIDS]
    arrays["grids/coarse"] = GREY * np.hstack(coarse)
    arrays.update(observe("", DirectLight, scene.ALL_TRIALS))
    for bug in BUGS:
        arrays.update(observe(bug.name, **bug.options))
    arrays["bsdf_values"] = np.unique(GREY * _seeded_rounds(IN_THE_BOX, "bsdf"))
    arrays.update(_twins())
    arrays |= image_twins(scene.IMAGE_SIDE, scene.IMAGE_ROUNDS, [scene.IMAGE_SEED])
    return arrays


def observe(prefix: str, model: type[DirectLight], tried: Sequence[scene.Trial]) -> Arrays:
    for kind, estimator in tried:
        if kind in LAMPS:
            light = model(LAMPS[kind])
            runs = [
                light.mean(estimator, PROBE, RUN_ROUNDS, Twister(s).uniforms) for s in scene.SEEDS
            ]
            result = GREY * np.hstack(runs)
        elif kind == "shadows":
            samples = [
                _seeded_rounds(model(box), estimator) for box in scene.SHADOW_SCENES.values()
            ]
            result = scene.shadow_counts(np.array(samples))
        else:
            upward = np.repeat(PROBE.normals, 2, axis=1)
            light = model(scene.ONLY_A_PLATE)
            result = light.visible(PROBE.points, upward, scene.SEGMENT_LENGTHS)
        yield key(prefix, kind, estimator), result


def _seeded_rounds(light: DirectLight, estimator: str) -> ge.Array:
    shape = (1, SAMPLE_ROUNDS, draws_per_round(estimator))
    return np.asarray(light.rounds(estimator, PROBE, Twister(scene.SAMPLE_SEED).uniforms(shape))[0])


def _twins() -> Arrays:
    """What the GPU's own numbers give in float64, and which BSDF samples graze the lamp's edge."""
    sample_words, run_words = (
        Twister(scene.SAMPLE_SEED).words(4 * SAMPLE_ROUNDS),
        scene.GPU_WORDS.values(),
    )
    for estimator in ESTIMATORS:
        shape = (1, SAMPLE_ROUNDS, draws_per_round(estimator))
        numbers = _stream(sample_words)(shape)
        yield key("twin/samples", estimator), IN_THE_BOX.rounds(estimator, PROBE, numbers)[0]
        yield key("twin/means", estimator), GREY * _run_means(IN_THE_BOX, estimator, run_words)
        if estimator != "light":
            wide, narrow = (lamp.rounds("bsdf", PROBE, numbers[..., -2:]) for lamp in _EDGE_LAMPS)
            yield key("twin/grazing", estimator), (wide != narrow)[0]
    wide, narrow = (_run_means(lamp, "bsdf", run_words) for lamp in _EDGE_LAMPS)
    yield "twin/grazing_per_run", np.rint((wide - narrow) * RUN_ROUNDS / LAMP_RADIANCE).astype(int)


_EDGE_LAMPS = [
    DirectLight({LAMP: replace(BOX[LAMP], half_side=BOX[LAMP].half_side + change)})
    for change in (scene.EDGE_BAND, -scene.EDGE_BAND)
]


def _run_means(light: DirectLight, estimator: str, words: ge.Array) -> ge.Array:
    stream = _stream(words)
    return np.hstack([light.mean(estimator, PROBE, RUN_ROUNDS, stream) for _ in scene.SEEDS])


def _stream(words: ge.Array) -> Uniforms:
    def uniforms(shape: tuple[int, ...]) -> ge.Array:
        nonlocal words
        taken, words = np.split(words, [np.prod(shape)])
        return uniforms_from_words(taken).reshape(shape)

    return uniforms
