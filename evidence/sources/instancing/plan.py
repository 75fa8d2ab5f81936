"""Pictures first, then the article's samples, then batches that are long enough for a verdict."""

from dataclasses import replace

import numpy as np

import gpu_evidence.api as ge

from . import scene
from .controls import FIRST_INSTANCE_ZERO, NO_SRGB
from .scene import CORNERS, COUNTS, MODES, SIZE

_SHADER = ge.Shader(["../shared/colour.wgsl", "quads.wgsl"])
_INSTANCE_BYTES = 32
# A batch long enough for the clock holds very many draw calls, so each round is slow to encode.
_BATCH_ROUNDS = 20
_LAYOUTS = (
    ge.VertexLayout(8, {0: ("float32x2", 0)}),
    ge.VertexLayout(_INSTANCE_BYTES, {1: ("float32x4", 0), 2: ("float32x4", 16)}, "instance"),
)
_PIPELINE = ge.RenderPipeline(_SHADER, ["rgba8unorm"], vertex_layouts=_LAYOUTS)
_CANVAS_PIPELINE = replace(_PIPELINE, targets=["canvas"])
_UNENCODED_PIPELINE = replace(_PIPELINE, shader=NO_SRGB.shader(_SHADER))
_TARGET = ge.Texture(SIZE, SIZE)
_CANVAS = ge.Canvas(SIZE, SIZE, label="quads")
_CORNERS = ge.Buffer(CORNERS, "VERTEX")
_INSTANCES = {
    count: ge.Buffer(scene.instances(count).astype(np.float32), "VERTEX") for count in COUNTS
}


def plan(reference: ge.Reference) -> ge.Plan:
    few, many = COUNTS[0], COUNTS[-1]
    stuck = calls("individual", few)
    stuck[:, 3] = 0
    first_instance_zero = [
        _pass(stuck, _INSTANCES[few]),
        ge.Read("individual", _TARGET),
        *_picture("instanced", few),
    ]
    no_srgb = [step for mode in MODES for step in _picture(mode, few, _UNENCODED_PIPELINE)]
    frames = [
        ge.Frames(mode, [_on_canvas(mode, many)], software_keep=scene.SOFTWARE_FRAMES)
        for mode in MODES
    ]
    return ge.Plan(
        [
            *(ge.Case(f"n={n}", _pictures(n, reference[f"image_{n}"])) for n in COUNTS),
            FIRST_INSTANCE_ZERO.case(first_instance_zero),
            NO_SRGB.case(no_srgb),
            *(ge.Case(f"samples,n={count}", _samples(count)) for count in COUNTS),
            ge.Case("batches", _batches(many)),
            ge.Case("frames", frames),
        ],
        actions={f"{mode} {n}": [_on_canvas(mode, n)] for mode in MODES for n in COUNTS},
        assets={f"quads_{few}": reference[f"quads_{few}"]},
    )


def calls(mode: str, count: int) -> ge.Array:
    """Rows of vertices, instances, first vertex and first instance."""
    if mode == "instanced":
        return np.array([(len(CORNERS), count, 0, 0)], np.uint32)
    return np.array([(len(CORNERS), 1, 0, first) for first in range(count)], np.uint32)


def _pass(
    rows: ge.Array,
    quads: ge.Buffer,
    pipeline: ge.RenderPipeline = _PIPELINE,
    target: ge.Texture | ge.Canvas = _TARGET,
) -> ge.RenderPass:
    draw = ge.Draw(pipeline, rows, vertices=[_CORNERS, quads])
    return ge.RenderPass([ge.Attachment(target)], [draw])


def _on_canvas(mode: str, count: int) -> ge.RenderPass:
    return _pass(calls(mode, count), _INSTANCES[count], _CANVAS_PIPELINE, _CANVAS)


def _picture(mode: str, count: int, pipeline: ge.RenderPipeline = _PIPELINE) -> list[ge.Step]:
    return [_pass(calls(mode, count), _INSTANCES[count], pipeline), ge.Read(mode, _TARGET)]


def _pictures(count: int, expected: ge.Array) -> list[ge.Step]:
    steps: list[ge.Step] = []
    for mode in MODES:
        steps += [
            _pass(calls(mode, count), _INSTANCES[count]),
            ge.Read(mode, _TARGET, expect=expected),
        ]
    return steps


def _variants(count: int) -> dict[str, ge.Variant]:
    return {
        mode: ge.Variant([_pass(calls(mode, count), _INSTANCES[count])], items=count)
        for mode in MODES
    }


def _samples(count: int) -> list[ge.Step]:
    data = scene.instances(count).astype(np.float32)
    uploads = {
        name: ge.Write(ge.Buffer(data.nbytes, "VERTEX | COPY_DST"), data, chunk=chunk)
        for name, chunk in (("one_call", None), ("many_calls", _INSTANCE_BYTES))
    }
    steps: list[ge.Step] = [
        ge.Sample("draws", _variants(count), scene.DRAW_ORDER, scene.SOFTWARE_DRAW_ORDER),
        ge.Sample(
            "uploads", {name: ge.Variant([w]) for name, w in uploads.items()}, scene.UPLOAD_ORDER
        ),
    ]
    # Each buffer starts empty, so its picture shows that the timed upload arrived.
    for name, write in uploads.items():
        steps += [_pass(calls("instanced", count), write.buffer), ge.Read(name, _TARGET)]
    return steps


def _batches(count: int) -> list[ge.Step]:
    variants = {
        mode: replace(variant, reads=[ge.Read("image", _TARGET)])
        for mode, variant in _variants(count).items()
    }
    return [
        ge.Compare("gpu", variants, rounds=_BATCH_ROUNDS),
        ge.Compare("encode", variants, quantity="encode", rounds=_BATCH_ROUNDS),
    ]
