"""The GPU turns the rod by quaternions that the host has interpolated."""

from collections.abc import Iterator, Mapping

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import rotate, turned_axes
from .scene import KEYS, NINE_TIMES, TIP, short_arc

_SIZE = 256
_CORNERS = [(0, -0.04), (0.8, -0.04), (0.8, 0.04), (0, -0.04), (0.8, 0.04), (0, 0.04)]
_ROD = ge.Buffer(np.array(_CORNERS, np.float32), "VERTEX")
_TARGET = ge.Texture(_SIZE, _SIZE)
_POSE = ge.Buffer(16, "UNIFORM | COPY_DST", label="pose")
_MOMENTS = {"start": 0, "middle": 4, "end": 8}
_GREEN, _BLACK = (0, 255, 0, 255), (0, 0, 0, 255)
# Moment: (row, column) of a pixel on the rod, and of one that a wrong turn would cover.
_PROBES = {
    "start": ((112, 37), (143, 37)),
    "middle": ((128, 36), (128, 220)),
    "end": ((143, 37), (112, 37)),
}
_AXES_LIMIT = 2e-6


def plan(reference: ge.Reference) -> ge.Plan:
    poses = reference["slerp/nine"]
    canvas = ge.Canvas(_SIZE, _SIZE, label="rod")
    backwards = {"+ pose.w * twice_cross": "- pose.w * twice_cross"}
    return ge.Plan(
        [
            ge.Case("slerp", _steps(poses, {}, expect=_middle_picture())),
            ge.Case("no_sign_choice", _steps(reference["no_sign_choice/nine"], {}), control=True),
            ge.Case("turned_backwards", _steps(poses, backwards), control=True),
        ],
        actions={
            "draw": [_draw(canvas, {})],
            "probe": [_draw(_TARGET, {}), ge.Read("image", _TARGET)],
        },
        assets={"keys": KEYS, "times": NINE_TIMES, "tips": rotate(poses, TIP)},
    )


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    right, unsigned = run["slerp"], run["no_sign_choice"]
    yield from _checks(right)
    swapped = _probes(unsigned, "middle")
    yield ge.Control(
        "no_sign_choice",
        _checks(unsigned),
        rejected_by=["middle_probes", "middle_picture", "axes"],
        passes=["start_probes", "end_probes"],
        signature=[ge.equal("swapped", swapped, (_BLACK, _GREEN), "the rod points the other way")],
        bug="the end key is never negated",
    )
    yield ge.Control(
        "turned_backwards",
        _checks(run["turned_backwards"]),
        rejected_by=["start_probes", "end_probes", "axes"],
        passes=["middle_probes", "middle_picture"],
        bug="the shader turns by the conjugate quaternion",
    )
    on_rod, off_rod = _probes(right, "middle")
    green, error = np.count_nonzero(right["middle"][..., 1]), _axis_errors(right).max()
    yield ge.Figure("midpoint_pixel_36_128", on_rod)
    yield ge.Figure("midpoint_pixel_220_128", off_rod)
    yield ge.Figure("midpoint_green_pixels", green)
    yield ge.Figure("gpu_max_basis_error", error)
    caption = "The rod at 0, 1 and 2 s"
    yield ge.Picture("rod", caption, lambda: np.hstack([right[moment] for moment in _MOMENTS]))
    yield ge.Answer(
        f"The shader's nine poses are within {error:.1e} of the short arc, and at 1 s the rod "
        f"covers {green:,} pixels."
    )


def _draw(target: ge.Texture | ge.Canvas, patch: Mapping[str, str]) -> ge.RenderPass:
    pipeline = ge.RenderPipeline(
        ge.Shader(["rotate.wgsl", "rod.wgsl"], patch=patch),
        [target.format if isinstance(target, ge.Texture) else "canvas"],
        vertex_layouts=[ge.VertexLayout(8, {0: ("float32x2", 0)})],
    )
    draw = ge.Draw(pipeline, len(_CORNERS), vertices=[_ROD], bindings={0: _POSE})
    return ge.RenderPass([ge.Attachment(target)], [draw])


def _steps(
    poses: ge.Array, patch: Mapping[str, str], expect: ge.Array | None = None
) -> list[ge.Step]:
    rounded, turned = poses.astype(np.float32), ge.Buffer(len(poses) * 3 * 16)
    axes = ge.ComputePipeline(ge.Shader(["rotate.wgsl", "axes.wgsl"], patch=patch))
    steps: list[ge.Step] = [
        ge.Dispatch(axes, {0: ge.Buffer(rounded), 1: turned}, len(poses)),
        ge.Read("axes", turned, shape=(len(poses), 3, 4)),
    ]
    draw = _draw(_TARGET, patch)
    for moment, index in _MOMENTS.items():
        read = ge.Read(moment, _TARGET)
        if moment == "middle" and expect is not None:
            read = ge.Read(moment, _TARGET, expect=expect, display="codes")
        steps += [ge.Write(_POSE, rounded[index]), draw, read]
    return steps


def _middle_picture() -> ge.Array:
    """At 180 degrees the rod's edges lie at columns 25.6 and 128, and rows 122.88 and 133.12."""
    image = np.full((_SIZE, _SIZE, 4), _BLACK, np.uint8)
    image[123:133, 26:128] = _GREEN
    return image


def _probes(case: ge.CaseResult, moment: str) -> list[ge.Array]:
    return [case[moment][pixel] for pixel in _PROBES[moment]]


def _axis_errors(case: ge.CaseResult) -> ge.Array:
    gaps = case["axes"][..., :3] - turned_axes(short_arc(NINE_TIMES))
    return np.asarray(np.linalg.norm(gaps, axis=-1))


def _checks(case: ge.CaseResult) -> Iterator[ge.Check]:
    for moment in _MOMENTS:
        reason = "0 and 1 convert exactly, and both pixels are far from an edge"
        yield ge.equal(f"{moment}_probes", _probes(case, moment), (_GREEN, _BLACK), reason)
    reason = "no pixel centre lies within 0.1 of an edge, more than any sub-pixel step"
    yield ge.close_image("middle_picture", case["middle"], _middle_picture(), 0, reason)
    reason = "about eight float32 roundings of values up to 2"
    yield ge.at_most("axes", _axis_errors(case), _AXES_LIMIT, reason)
