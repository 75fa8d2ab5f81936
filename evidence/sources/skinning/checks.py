"""What posed vertices must satisfy, on the CPU and on a GPU, and what input is refused."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.precision import Precision
from ..shared.quaternion import about, rotate
from ..shared.sections import Arrays
from ..shared.transforms import rotation_z, translation
from .controls import PALETTE_BUGS, WEIGHTS_RENORMALISED, WEIGHTS_UNCHECKED
from .scene import HAND_RESULT, RING_WEIGHTS, SPOKES, TWISTS, closed_form, hand, radii, ring_radius
from .skin import Skin, bind_inverse, blend, pose

FLOAT64 = Precision(1e-12, "the article's limit, far above float64 rounding")
FLOAT32 = Precision(2e-6, "about eight float32 roundings of values up to 2, fused or not")

_POINT = hand().skin
_STILL = np.array([np.eye(4), np.eye(4)])
_LIGHT = replace(_POINT, weights=np.array([(0.4, 0.4)]))
_REASON = "bad input is refused, never repaired"


def distance(first: ge.Array, second: ArrayLike) -> ge.Array:
    return np.asarray(np.linalg.norm(first - np.asarray(second, np.float64), axis=-1))


def errors(posed: Arrays, bind: ge.Array) -> dict[str, ge.Array]:
    twists = np.array([posed[f"twist_{degrees}"] for degrees in TWISTS])
    bottom, top = bind[:SPOKES], bind[-SPOKES:]
    rigid = [[*bottom, *rotate(about((0, 0, 1), degrees), top)] for degrees in TWISTS]
    formula = np.array([ring_radius(RING_WEIGHTS, degrees) for degrees in TWISTS])
    return {
        "bind_pose": distance(twists[0], bind),
        "positions": distance(twists, [closed_form(bind, degrees) for degrees in TWISTS]),
        "heights": np.abs(twists[..., 2] - bind[:, 2]),
        "radii": np.abs(np.array([radii(points) for points in twists]) - formula[..., None]),
        "end_rings": distance(twists[:, np.r_[:SPOKES, -SPOKES:0]], rigid),
        "hand": distance(posed["hand"], HAND_RESULT),
        "slot_order": distance(posed["slots_exchanged"], posed["twist_90"]),
    }


def within(found: Arrays, precision: Precision) -> Iterator[ge.Check]:
    for name, values in found.items():
        yield ge.at_most(name, values, *precision)


def controls(errors_of: Callable[[str], Arrays], precision: Precision) -> Iterator[ge.Control]:
    for bug in PALETTE_BUGS:
        found = errors_of(bug.name)
        sizes = {**found, "quarter_turn": found["positions"][1], "half_turn": found["positions"][2]}
        signature = (
            ge.close(f"{part} error", sizes[part].max(), size, *precision)
            for part, size in bug.symptom.items()
        )
        yield bug.control(within(found, precision), signature=signature)


def refusal_findings() -> ge.Findings:
    yield ge.refuses("bad_input", _attempts(), _REASON)
    shrinks = ge.close(
        "shrinks", blend(_LIGHT, _STILL), 0.8 * _POINT.points, 1e-12, "float64 rounding"
    )
    yield WEIGHTS_UNCHECKED.control(_refuses_light_weights(blend), signature=shrinks)
    repaired = _renormalising(_LIGHT, _STILL)
    looks_right = ge.close("looks right", repaired, _POINT.points, 1e-12, "float64 rounding")
    yield WEIGHTS_RENORMALISED.control(
        _refuses_light_weights(_renormalising), signature=looks_right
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
