"""Bad input, and two controls on how it is treated."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.transforms import rotation_z, translation
from .scene import hand
from .skin import Skin, bind_inverse, blend, pose

_POINT = hand().skin
_STILL = np.array([np.eye(4), np.eye(4)])
_LIGHT = replace(_POINT, weights=np.array([(0.4, 0.4)]))
_REASON = "bad input is refused, never repaired"


def findings() -> ge.Findings:
    yield ge.refuses("bad_input", _attempts(), _REASON)
    shrunk = blend(_LIGHT, _STILL)
    yield ge.Control(
        "weights_unchecked",
        [_refuses_light_weights(blend)],
        rejected_by=["bad_input"],
        signature=[ge.close("shrinks", shrunk, 0.8 * _POINT.points, 1e-12, "float64 rounding")],
        bug="weights of 0.4 and 0.4 are blended as they are",
    )
    repaired = _renormalising(_LIGHT, _STILL)
    yield ge.Control(
        "weights_renormalised",
        [_refuses_light_weights(_renormalising)],
        rejected_by=["bad_input"],
        signature=[ge.close("looks right", repaired, _POINT.points, 1e-12, "float64 rounding")],
        bug="weights of 0.4 and 0.4 are quietly scaled to sum to 1",
    )


def _renormalising(skin: Skin, palette: ge.Array) -> ge.Array:
    weights = skin.weights / skin.weights.sum(axis=1, keepdims=True)
    return pose(replace(skin, weights=weights), palette)


def _refuses_light_weights(skinner: Callable[[Skin, ge.Array], ge.Array]) -> ge.Check:
    return ge.refuses("bad_input", {"sum of 0.8": partial(skinner, _LIGHT, _STILL)}, _REASON)


def _attempts() -> dict[str, Callable[[], object]]:
    def skin(**changes: tuple[float, ...]) -> Callable[[], object]:
        arrays = {name: np.array([row]) for name, row in changes.items()}
        return partial(pose, replace(_POINT, **arrays), _STILL)

    def palette(matrix: ge.Array) -> Callable[[], object]:
        return partial(pose, _POINT, np.array([np.eye(4), matrix]))

    return {
        "joint past the palette": skin(joints=(0, 2)),
        "negative joint": skin(joints=(0, -1)),
        "bad joint at weight 0": skin(joints=(0, 2), weights=(1, 0)),
        "negative weight": skin(weights=(1.5, -0.5)),
        "NaN weight": skin(weights=(np.nan, 1)),
        "infinite weight": skin(weights=(np.inf, 1)),
        "sum of 0.8": skin(weights=(0.4, 0.4)),
        "NaN point": skin(points=(np.nan, 0, 0)),
        "infinite point": skin(points=(0, np.inf, 0)),
        "NaN matrix": palette(translation(x=np.nan)),
        "projective matrix": palette(translation(x=1).T),
        "oversized matrix": palette(translation(x=1e300)),
        "rotated bind matrix": partial(bind_inverse, rotation_z(1)[None]),
        "scaled bind matrix": partial(bind_inverse, np.diag([2, 2, 2, 1])[None]),
    }
