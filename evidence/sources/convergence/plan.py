"""The same measurements on the GPU, with a generator of its own."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared import box_gpu
from ..shared.box_camera import truth_for, view
from ..shared.box_gpu import BOX_FILES, job
from ..shared.dispatch import uniform_words
from ..shared.lane_sums import LANES, summed
from . import scene
from .controls import DEPTH_2_AS_FULL, LAYER_BUGS
from .scene import SIDE

PATHS_PER_WORKGROUP = LANES * scene.PATHS_PER_LANE
_PATHS = ge.Shader([*BOX_FILES, "paths.wgsl"])
_LAYERS = ge.Shader(["../shared/colour.wgsl", "layers.wgsl"])


def plan(reference: ge.Reference) -> ge.Plan:
    paths, cut_short = map(ge.ComputePipeline, (_PATHS, DEPTH_2_AS_FULL.shader(_PATHS)))
    runs = [step for item in scene.PATH_RUNS.items() for step in _paths(*item, paths)]
    cases = [
        ge.Case("grid", _grid(reference)),
        ge.Case("images", list(_images())),
        ge.Case("paths", [*runs, *_lanes(paths)]),
        ge.Case("layers", [*_layers(_LAYERS), *_sampling(box_gpu.PROBE_SHADER)]),
        DEPTH_2_AS_FULL.case(_paths("unlimited", scene.PATH_RUNS["unlimited"], cut_short)),
    ]
    for bug in LAYER_BUGS:
        if "sampling" in bug.rejected_by:
            cases.append(bug.case(_sampling(bug.shader(box_gpu.PROBE_SHADER))))
        else:
            cases.append(bug.case(_layers(bug.shader(_LAYERS))))
    preview = box_gpu.preview_steps(job(side=SIDE, label="preview"), SIDE)
    assets = {"mse_times_rounds": reference["mse_times_rounds"].astype(np.float32)}
    return ge.Plan(cases, actions={"preview": preview}, assets=assets)


def _grid(reference: ge.Reference) -> list[ge.Step]:
    pipeline = ge.ComputePipeline(
        ge.Shader([*BOX_FILES, "grid.wgsl"]), constants={"grid": scene.GRID}
    )
    faces = ge.Buffer(4 * SIDE**2)
    work, image = summed(pipeline, {0: job(side=SIDE), 2: faces}, (SIDE**2,))
    # Like the shader, the page's reference lets floor and ceiling win on every edge.
    _, rgb = truth_for(reference, view(SIDE).faces)
    expected = np.dstack([rgb, np.ones((SIDE, SIDE))]).astype(np.float32)
    return [
        work,
        ge.Read("faces", faces, "uint32"),
        ge.Read("radiance", image, shape=expected.shape, expect=expected, display="radiance"),
    ]


def _images() -> Iterator[ge.Step]:
    for estimator, rounds in scene.GROUPS:
        task = job(estimator=estimator, rounds=rounds, seed=scene.SEEDS[0], side=SIDE)
        yield from box_gpu.render_steps(f"{estimator}/{rounds}", task, SIDE, len(scene.SEEDS))


def _paths(name: str, runs: scene.Runs, pipeline: ge.ComputePipeline) -> list[ge.Step]:
    count, workgroups = len(runs.seeds), runs.paths // PATHS_PER_WORKGROUP
    settings = uniform_words(runs.seeds[0], runs.depth or 0)
    work, sums = summed(pipeline, {0: settings}, (workgroups, count))
    return [work, ge.Read(name, sums, shape=(count, workgroups, 4))]


def _lanes(pipeline: ge.ComputePipeline) -> list[ge.Step]:
    seeds, lanes = scene.TWIN_SEEDS, scene.TWIN_LANES
    shares = ge.Buffer(16 * lanes * len(seeds))
    bindings = {0: uniform_words(seeds[0], 0), 1: shares}
    return [
        ge.Dispatch(pipeline, bindings, (lanes // LANES, len(seeds))),
        ge.Read("lanes", shares, shape=(len(seeds), lanes, 4)),
    ]


def _layers(shader: ge.Shader) -> list[ge.Step]:
    pipeline = ge.ComputePipeline(shader, constants={"furnace_cells": scene.FURNACE_CELLS})
    fields = {
        "eye": scene.EYE,
        "forward": scene.FORWARD,
        "albedo": scene.ALBEDO,
        "linear": scene.MID_GREY,
    }
    question = ge.pack(shader, "Question", fields)
    answers = ge.Buffer(12)
    return [
        ge.Dispatch(pipeline, {0: ge.Buffer(question, "UNIFORM"), 1: answers}, 1),
        ge.Read("answers", answers),
    ]


def _sampling(shader: ge.Shader) -> list[ge.Step]:
    rounds, probe = scene.SAMPLING_ROUNDS, ge.ComputePipeline(shader, "probe")
    recipe = scene.SAMPLING_WORDS
    words = ge.Buffer(4 * recipe.count)
    sums = box_gpu.probe_sums("sampling", probe, job(estimator="mis"), words, rounds)
    return [recipe.fill(words), *sums]
