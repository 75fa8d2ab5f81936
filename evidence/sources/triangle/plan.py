"""The same draw on several targets, after an error, on a new device, and with bugs."""

import numpy as np

import gpu_evidence.api as ge

from .controls import DRAWING_BUGS, MISSING_COPY_DST
from .scene import NARROW_HEIGHT, NARROW_WIDTH, SIZE, VERTICES

_SHADER = ge.Shader(["../shared/colour.wgsl", "triangle.wgsl"])
_TARGET = ge.Texture(SIZE, SIZE)
_VERTEX_BUFFER = ge.Buffer(VERTICES, "VERTEX | COPY_DST", label="vertices")


def plan(reference: ge.Reference) -> ge.Plan:
    narrow = ge.Texture(NARROW_WIDTH, NARROW_HEIGHT)
    canvas = ge.Canvas(SIZE, SIZE, label="triangle")
    write_without_usage = ge.Write(ge.Buffer(4, "VERTEX", label="scratch"), np.zeros(1, np.uint32))
    return ge.Plan(
        [
            ge.Case("rgba", _draw(expect=reference["image"])),
            ge.Case("bgra", _draw(ge.Texture(SIZE, SIZE, "bgra8unorm"))),
            ge.Case("padded_rows", _draw(narrow, expect=reference["narrow"])),
            MISSING_COPY_DST.case([ge.ExpectError("error", [write_without_usage]), *_draw()]),
            *(bug.case(_draw(shader=bug.shader(_SHADER), **bug.options)) for bug in DRAWING_BUGS),
            ge.Case("recovered", [ge.Recover("loss"), *_draw()]),
            ge.Case("canvas", [*_draw(canvas), ge.Screenshot("screenshot", canvas)]),
        ],
        actions={"redraw": _draw(canvas)},
    )


def _draw(
    target: ge.Texture | ge.Canvas = _TARGET,
    *,
    shader: ge.Shader = _SHADER,
    colour_offset: int = 8,
    expect: ge.Array | None = None,
) -> list[ge.Step]:
    attributes = {0: ("float32x2", 0), 1: ("float32x3", colour_offset)}
    pipeline = ge.RenderPipeline(
        shader,
        [target.format if isinstance(target, ge.Texture) else "canvas"],
        vertex_layouts=[ge.VertexLayout(VERTICES.strides[0], attributes)],
    )
    return [
        ge.RenderPass([ge.Attachment(target)], [ge.Draw(pipeline, 3, vertices=[_VERTEX_BUFFER])]),
        ge.Read("image", target, expect=expect, display=None if expect is None else "codes"),
    ]
