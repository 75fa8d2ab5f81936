"""Steps that run the estimators in the box on the GPU, and the reading of what they save."""

import numpy as np

import gpu_evidence.api as ge

from .box import BOX, FLOOR, LAMP, PLATE, Scene
from .estimators import ESTIMATORS
from .lane_sums import summed

BOX_FILES = (
    "../shared/random.wgsl",
    "../shared/hemisphere.wgsl",
    "../shared/box.wgsl",
    "../shared/estimators.wgsl",
)
ROUNDS_PER_WORKGROUP = 4096
PROBE_SHADER = ge.Shader([*BOX_FILES, "../shared/box_probe.wgsl"])
RENDER = ge.ComputePipeline(ge.Shader([*BOX_FILES, "../shared/box_render.wgsl"]), "render")


def job(
    scene: Scene = BOX,
    estimator: str = "light",
    *,
    rounds: int = 0,
    seed: int = 0,
    side: int = 0,
    label: str = "",
) -> ge.Buffer:
    """The `Job` of estimators.wgsl."""
    lamp, plate = scene.get(LAMP), scene.get(PLATE)
    box = {
        "lamp_level": lamp.level if lamp else 0,
        "lamp_half_side": lamp.half_side if lamp else 0,
        "lamp_facing": lamp.facing if lamp else 0,
        "plate_level": plate.level if plate else 0,
        "plate_half_side": plate.half_side if plate else 0,
        "walls": FLOOR in scene,
    }
    work = {"estimator": ESTIMATORS.index(estimator), "rounds": rounds, "seed": seed, "side": side}
    contents = ge.pack(PROBE_SHADER, "Job", {"scene": box, **work})
    return ge.Buffer(contents, "UNIFORM | COPY_DST", label=label)


def probe_sums(
    name: str, pipeline: ge.ComputePipeline, task: ge.Buffer, words: ge.Buffer, rounds: int
) -> list[ge.Step]:
    """Saves the sum of every `ROUNDS_PER_WORKGROUP` rounds; see `probe_means`."""
    workgroups = rounds // ROUNDS_PER_WORKGROUP
    work, sums = summed(pipeline, {0: task, 2: words, 3: ge.Buffer(4)}, (workgroups,))
    return [work, ge.Read(name, sums, shape=(workgroups, 4))]


def probe_means(sums: ge.Array, runs: int) -> ge.Array:
    return np.asarray(
        sums[:, 0].reshape(runs, -1).mean(axis=1, dtype=np.float64) / ROUNDS_PER_WORKGROUP
    )


def only_first_channel(name: str, sums: ge.Array) -> ge.Check:
    return ge.equal(name, sums[:, 1:], 0, "the probe adds to the first of the four sums alone")


def render_steps(name: str, task: ge.Buffer, side: int, images: int = 1) -> list[ge.Step]:
    """Saves images for consecutive seeds; see `faces_of` and `estimates_of`."""
    dispatch, faces, pairs, _ = _render(task, side, images)
    return [
        dispatch,
        ge.Read(f"{name}/faces", faces, "uint32", (images, side**2)),
        ge.Read(f"{name}/estimates", pairs, "uint32", (images, side**2 // 2)),
    ]


def preview_steps(task: ge.Buffer, side: int) -> list[ge.Step]:
    """For a page: one image, read as `radiance`."""
    dispatch, *_, image = _render(task, side, 1)
    return [dispatch, ge.Read("radiance", image, "float32", (side, side, 4))]


def faces_of(case: ge.CaseResult, name: str) -> ge.Array:
    """As (image, pixel)."""
    return case[f"{name}/faces"]


def estimates_of(case: ge.CaseResult, name: str) -> ge.Array:
    """As (image, pixel), in f16."""
    return np.ascontiguousarray(case[f"{name}/estimates"]).view(np.float16)


def _render(
    task: ge.Buffer, side: int, images: int
) -> tuple[ge.Dispatch, ge.Buffer, ge.Buffer, ge.Buffer]:
    pixels = side**2
    faces, pairs, image = (ge.Buffer(size * pixels) for size in (4 * images, 2 * images, 16))
    bindings = {0: task, 1: faces, 2: pairs, 3: image}
    return ge.Dispatch(RENDER, bindings, (-(-pixels // 128), images)), faces, pairs, image
