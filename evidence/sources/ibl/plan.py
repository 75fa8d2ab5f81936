"""The GPU gets four coefficients, the albedo and the gain, and shades every pixel from them."""

from dataclasses import replace

import numpy as np

import gpu_evidence.api as ge

from .controls import GAIN_ONE, UPSIDE_DOWN
from .scene import ALBEDO, BLOCKER_CENTRE, BLOCKER_RADIUS, HALF_VIEW, LAMBERT_GAIN, SIZE

_TARGET = ge.Texture(SIZE, SIZE, "rgba32float")
_SHADER = ge.Shader("lighting.wgsl")
_PIPELINE = ge.RenderPipeline(
    _SHADER,
    [_TARGET.format],
    fragment_constants={
        "size": SIZE,
        "half_view": HALF_VIEW,
        "blocker_x": float(BLOCKER_CENTRE[0]),
        "blocker_radius": BLOCKER_RADIUS,
    },
)
_UPSIDE_DOWN = replace(_PIPELINE, shader=UPSIDE_DOWN.shader(_SHADER))


def plan(reference: ge.Reference) -> ge.Plan:
    sky, tilted = reference["coefficients"][-1], reference["tilted_coefficients"]
    expected = np.insert(reference["ibl"], 3, 1, axis=-1).astype(np.float32)
    upside_down: list[ge.Step] = [
        _shade(sky, pipeline=_UPSIDE_DOWN),
        ge.Read("image", _TARGET),
        _shade(tilted, pipeline=_UPSIDE_DOWN),
        ge.Read("tilted", _TARGET),
    ]
    right: list[ge.Step] = [
        _shade(sky),
        ge.Read("image", _TARGET, expect=expected, display="radiance"),
        _shade(tilted),
        ge.Read("tilted", _TARGET),
    ]
    return ge.Plan(
        [
            ge.Case("ibl", right),
            GAIN_ONE.case([_shade(sky, gain=1), ge.Read("image", _TARGET)]),
            UPSIDE_DOWN.case(upside_down),
        ],
        assets={
            "ibl": expected,
            "path": np.insert(reference["path"], 3, 1, axis=-1).astype(np.float32),
            "shaded": reference["shaded"].astype(np.uint8),
        },
    )


def _shade(
    coefficients: ge.Array, gain: float = LAMBERT_GAIN, pipeline: ge.RenderPipeline = _PIPELINE
) -> ge.RenderPass:
    sky = {"constant": coefficients[0], "linear": coefficients[1:].T}
    lighting = ge.pack(_SHADER, "Lighting", {**sky, "albedo": ALBEDO, "gain": gain})
    uniform = ge.Buffer(lighting, "UNIFORM")
    return ge.RenderPass([ge.Attachment(_TARGET)], [ge.Draw(pipeline, 3, bindings={0: uniform})])
