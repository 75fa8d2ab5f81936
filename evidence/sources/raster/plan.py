"""The scene in both orders, with each bug, and once more afterwards."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np

import gpu_evidence.api as ge

from .checks import RULE_A, Model
from .controls import BUGS
from .rasteriser import AUXILIARY_CLEAR, Frame
from .reference import saved_frame
from .scene import SIZE, TEXTURE_SIZE, TRIANGLES, VERTICES, texture

FORMATS = {"colour": "rgba8unorm", "auxiliary": "rgba32float", "depth": "depth32float"}
_USAGE = "RENDER_ATTACHMENT | COPY_SRC | TEXTURE_BINDING"
# The first frame is saved whole, and later ones as what differs from it. Nothing is lost, and nine
# frames of incompressible floats take the room of two.
FIRST, LATER = (
    {name: ge.Texture(SIZE, SIZE, kind, _USAGE) for name, kind in FORMATS.items()} for _ in range(2)
)

# No frame holds this word: it is a NaN that no GPU makes, and as a colour it is not opaque.
UNCHANGED = 0x7FA5A5A5
# Six planes of words, read as bytes because those are stored more tightly.
_SHAPE = (6 * SIZE, SIZE, 4)
_PLANES = ge.Buffer(int(np.prod(_SHAPE)))
_PIPELINE = ge.ComputePipeline(ge.Shader("changes.wgsl"), constants={"unchanged": UNCHANGED})
_BINDINGS: dict[int, ge.Texture | ge.Buffer] = dict(
    enumerate([*FIRST.values(), *LATER.values(), _PLANES])
)

READ_CHANGES: list[ge.Step] = [
    ge.Dispatch(_PIPELINE, _BINDINGS, (SIZE // 8, SIZE // 8)),
    ge.Read("changes", _PLANES, "uint8", _SHAPE),
]

_SHADER = ge.Shader(["../shared/colour.wgsl", "quads.wgsl"])
_TEXTURE = ge.Texture(
    TEXTURE_SIZE, TEXTURE_SIZE, usage="TEXTURE_BINDING | COPY_DST", data=texture()
)
_SAMPLER = ge.Sampler()
_VERTICES, _INDICES = ge.Buffer(VERTICES, "VERTEX"), ge.Buffer(TRIANGLES, "INDEX")


def plan(reference: ge.Reference) -> ge.Plan:
    expected = saved_frame(reference)
    model = Model(expected)
    draw = partial(_draw, reference["matrices"])
    read_first: list[ge.Step] = [
        ge.Read("colour", FIRST["colour"], expect=expected.colour, display="codes"),
        ge.Read("auxiliary", FIRST["auxiliary"]),
        ge.Read("depth", FIRST["depth"]),
    ]

    def later(**options: Any) -> list[ge.Step]:
        return [draw(LATER, **options), *READ_CHANGES]

    return ge.Plan(
        [
            ge.Case("forward", [draw(FIRST), *read_first]),
            ge.Case("reversed", later(order=(2, 1))),
            *(bug.case(later(shader=bug.shader(_SHADER), **bug.options)) for bug in BUGS),
            ge.Case("depth_always_reversed", later(order=(2, 1), compare="always")),
            ge.Case("again", later()),
        ],
        actions={
            "near first": [draw(FIRST), *read_first],
            "far first": [draw(FIRST, order=(2, 1)), *read_first],
            "no depth test": [draw(FIRST, compare="always"), *read_first],
        },
        assets={
            "auxiliary": expected.auxiliary.astype(np.float32),
            "colour": expected.colour,
            "band": model.band.astype(np.uint8),
            "colour_samples": model.colour_samples(RULE_A).astype(np.uint8),
            "limits": np.array([RULE_A.uv, RULE_A.depth], np.float32),
        },
    )


@cache
def _pipeline(shader: ge.Shader, compare: str, uv_offset: int) -> ge.RenderPipeline:
    attributes = {0: ("float32x3", 0), 1: ("float32x2", uv_offset)}
    return ge.RenderPipeline(
        shader,
        [FORMATS["colour"], FORMATS["auxiliary"]],
        vertex_layouts=[ge.VertexLayout(VERTICES.strides[0], attributes)],
        depth=ge.DepthTest(compare=compare),
    )


def _draw(
    matrices: ge.Array,
    targets: Mapping[str, ge.Texture],
    *,
    order: tuple[int, ...] = (1, 2),
    shader: ge.Shader = _SHADER,
    compare: str = "less",
    uv_offset: int = 12,
    by_rows: bool = False,
) -> ge.RenderPass:
    pipeline, draws = _pipeline(shader, compare, uv_offset), []
    for object_id in order:
        matrix = matrices[object_id - 1]
        fields = {"matrix": matrix.T if by_rows else matrix, "id": object_id}
        uniform = ge.Buffer(ge.pack(shader, "Object", fields), "UNIFORM")
        bindings: dict[int, Any] = {
            0: uniform,
            1: _TEXTURE,
            2: _SAMPLER,
        }
        draws.append(
            ge.Draw(
                pipeline, TRIANGLES.size, vertices=[_VERTICES], indices=_INDICES, bindings=bindings
            )
        )
    colours = ge.Attachment(targets["colour"]), ge.Attachment(targets["auxiliary"], AUXILIARY_CLEAR)
    return ge.RenderPass(colours, draws, targets["depth"])


def first_frame(case: ge.CaseResult) -> Frame:
    return Frame(case["colour"], case["auxiliary"], case["depth"].reshape(SIZE, SIZE))


def later_frame(case: ge.CaseResult, first: Frame) -> Frame:
    parts = [part.view(np.uint32) for part in vars(first).values()]
    changes = np.moveaxis(case["changes"].view(np.uint32).reshape(-1, SIZE, SIZE), 0, -1)
    words = np.ascontiguousarray(np.where(changes == UNCHANGED, np.dstack(parts), changes))
    floats = words.view(np.float32)
    return Frame(words.view(np.uint8)[..., :4], floats[..., 1:5], floats[..., 5])
