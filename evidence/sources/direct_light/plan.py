"""The same trials on the GPU."""

from collections.abc import Iterator, Sequence

import numpy as np

import gpu_evidence.api as ge

from ..shared import box_gpu
from ..shared.box_gpu import BOX_FILES, job
from ..shared.estimators import ESTIMATORS
from ..shared.lane_sums import LANES, summed
from ..shared.uniforms import Twister
from . import scene
from .controls import BUGS
from .scene import IMAGE_SIDE, LAMPS, SAMPLE_ROUNDS, SHADOW_SCENES

_SHADER = ge.Shader([*BOX_FILES, "probe.wgsl"])
RUN_WORDS = ge.Buffer(4 * scene.GPU_WORDS.count)
SAMPLE_WORDS = ge.Buffer(Twister(scene.SAMPLE_SEED).words(4 * SAMPLE_ROUNDS))


def plan(reference: ge.Reference) -> ge.Plan:
    cases = [
        ge.Case("probe", [*_trials(scene.ALL_TRIALS), *_grids(reference)]),
        ge.Case("images", list(_images())),
        *(bug.case(_trials(bug.options["tried"], bug)) for bug in BUGS),
    ]
    preview = box_gpu.preview_steps(job(side=IMAGE_SIDE, label="preview"), IMAGE_SIDE)
    return ge.Plan(cases, actions={"preview": preview})


def _trials(wanted: Sequence[scene.Trial], bug: ge.Bug | None = None) -> Iterator[ge.Step]:
    rounds_shader, segment_shader = (
        bug.shader(shader) if bug else shader for shader in (box_gpu.PROBE_SHADER, _SHADER)
    )
    probe = ge.ComputePipeline(rounds_shader, "probe")
    if any(kind in LAMPS for kind, _ in wanted):
        yield scene.GPU_WORDS.fill(RUN_WORDS)
    for kind, estimator in wanted:
        name = scene.key(kind, estimator)
        if kind in LAMPS:
            task, rounds = job(LAMPS[kind], estimator), len(scene.SEEDS) * scene.RUN_ROUNDS
            yield from box_gpu.probe_sums(name, probe, task, RUN_WORDS, rounds)
        elif kind == "shadows":
            yield from _shadows(name, probe, estimator)
        else:
            yield from _segment(segment_shader)


def _shadows(name: str, probe: ge.ComputePipeline, estimator: str) -> Iterator[ge.Step]:
    size = 4 * SAMPLE_ROUNDS
    samples, unused = ge.Buffer(size * len(SHADOW_SCENES)), ge.Buffer(16 * LANES)
    for row, box in enumerate(SHADOW_SCENES.values()):
        part = ge.Slice(samples, row * size, size)
        yield ge.Dispatch(probe, {0: job(box, estimator), 1: unused, 2: SAMPLE_WORDS, 3: part}, 1)
    yield ge.Read(name, samples, shape=(len(SHADOW_SCENES), SAMPLE_ROUNDS))


def _segment(shader: ge.Shader) -> Iterator[ge.Step]:
    lengths, visible = ge.Buffer(scene.SEGMENT_LENGTHS.astype(np.float32)), ge.Buffer(8)
    bindings = {0: job(scene.ONLY_A_PLATE), 2: lengths, 3: visible}
    yield ge.Dispatch(ge.ComputePipeline(shader, "segment"), bindings, 2)
    yield ge.Read("segment", visible, "uint32")


def _grids(reference: ge.Reference) -> Iterator[ge.Step]:
    pipeline = ge.ComputePipeline(_SHADER, "grids")
    fine = {trial: (box, scene.GRIDS[0]) for trial, box in scene.LAMPS.items()}
    coarse = scene.LAMPS["large_lamp"], scene.COARSE_GRIDS[0]
    for trial, (box, grid) in {**fine, "coarse": coarse}.items():
        name = scene.key("grids", trial)
        work, totals = summed(pipeline, {0: job(box, side=grid)}, (2,))
        expected = np.outer(reference[name], (1, 1, 1, 0)).astype(np.float32)
        yield from (work, ge.Read(name, totals, shape=expected.shape, expect=expected))


def _images() -> Iterator[ge.Step]:
    for estimator in ESTIMATORS:
        task = job(
            estimator=estimator, rounds=scene.IMAGE_ROUNDS, seed=scene.IMAGE_SEED, side=IMAGE_SIDE
        )
        yield from box_gpu.render_steps(estimator, task, IMAGE_SIDE)
