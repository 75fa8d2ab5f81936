"""The GPU turns the rod by quaternions that the host has interpolated."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import rotate
from .controls import NO_SIGN_CHOICE, TURNED_BACKWARDS
from .scene import KEYS, MOMENTS, NINE_TIMES, OBLIQUE_POSES, SIZE, TIP, middle_picture

_AXES, _DRAW = (ge.Shader(["rotate.wgsl", file]) for file in ("axes.wgsl", "rod.wgsl"))
_CORNERS = [(0, -0.04), (0.8, -0.04), (0.8, 0.04), (0, -0.04), (0.8, 0.04), (0, 0.04)]
_ROD = ge.Buffer(np.array(_CORNERS, np.float32), "VERTEX")
_TARGET = ge.Texture(SIZE, SIZE)
_POSE = ge.Buffer(16, "UNIFORM | COPY_DST", label="pose")


def plan(reference: ge.Reference) -> ge.Plan:
    poses = reference["slerp/nine"]
    canvas = ge.Canvas(SIZE, SIZE, label="rod")
    return ge.Plan(
        [
            ge.Case("slerp", _steps(poses, expect=middle_picture())),
            ge.Case("oblique", _turn_axes(OBLIQUE_POSES, _AXES)),
            NO_SIGN_CHOICE.case(_steps(reference["no_sign_choice/nine"])),
            TURNED_BACKWARDS.case(_steps(poses, TURNED_BACKWARDS)),
        ],
        actions={
            "draw": [_draw(canvas, _DRAW)],
            "probe": [_draw(_TARGET, _DRAW), ge.Read("image", _TARGET)],
        },
        assets={"keys": KEYS, "times": NINE_TIMES, "tips": rotate(poses, TIP)},
    )


def _draw(target: ge.Texture | ge.Canvas, shader: ge.Shader) -> ge.RenderPass:
    pipeline = ge.RenderPipeline(
        shader,
        [target.format if isinstance(target, ge.Texture) else "canvas"],
        vertex_layouts=[ge.VertexLayout(8, {0: ("float32x2", 0)})],
    )
    draw = ge.Draw(pipeline, len(_CORNERS), vertices=[_ROD], bindings={0: _POSE})
    return ge.RenderPass([ge.Attachment(target)], [draw])


def _turn_axes(poses: ge.Array, shader: ge.Shader) -> list[ge.Step]:
    turned = ge.Buffer(len(poses) * 3 * 16)
    axes = ge.ComputePipeline(shader)
    return [
        ge.Dispatch(axes, {0: ge.Buffer(poses.astype(np.float32)), 1: turned}, len(poses)),
        ge.Read("axes", turned, shape=(len(poses), 3, 4)),
    ]


def _steps(
    poses: ge.Array, bug: ge.Bug | None = None, expect: ge.Array | None = None
) -> list[ge.Step]:
    axes, rod = (bug.shader(shader) if bug else shader for shader in (_AXES, _DRAW))
    steps = _turn_axes(poses, axes)
    draw = _draw(_TARGET, rod)
    for moment, index in MOMENTS.items():
        read = ge.Read(moment, _TARGET)
        if moment == "middle" and expect is not None:
            read = ge.Read(moment, _TARGET, expect=expect, display="codes")
        steps += [ge.Write(_POSE, poses[index].astype(np.float32)), draw, read]
    return steps
