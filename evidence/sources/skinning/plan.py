"""One thread a vertex. The host builds each palette in float64 and rounds it once."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.transforms import by_columns, homogeneous
from .controls import NO_BOUNDS_CHECK, PALETTE_BUGS, Preparation
from .plots import CAMERA
from .scene import GUARD, RING_WEIGHTS, correct, cylinder, edges, rigs, ring_radius, twisted
from .skin import Skin

_WORKGROUP = 64
_SHADER = ge.Shader("skin.wgsl")
_PIPELINE = ge.ComputePipeline(_SHADER)
_UNBOUNDED = ge.ComputePipeline(NO_BOUNDS_CHECK.shader(_SHADER))
_SLIDER_DEGREES = range(0, 181, 5)


def plan(reference: ge.Reference) -> ge.Plan:
    slots, palette = ge.Buffer(_slots(cylinder()), label="slots"), ge.Buffer(128, label="palette")
    return ge.Plan(
        [
            ge.Case("skin", _all_rigs(correct, reference=reference)),
            *(bug.case(_all_rigs(**bug.options)) for bug in PALETTE_BUGS),
            NO_BOUNDS_CHECK.case(_all_rigs(correct, _UNBOUNDED)),
        ],
        actions={"twist": _skin("posed", cylinder().points, slots, palette, _PIPELINE)},
        assets=_assets(reference),
    )


def _slots(skin: Skin) -> ge.Array:
    return ge.pack(_SHADER, "Slots", {"joints": skin.joints, "weights": skin.weights})


def _skin(
    name: str,
    points: ge.Array,
    slots: ge.Buffer,
    palette: ge.Buffer,
    pipeline: ge.ComputePipeline,
    expected: ge.Array | None = None,
) -> list[ge.Step]:
    count, workgroups = len(points), -(-len(points) // _WORKGROUP)
    posed = ge.Buffer(np.full((workgroups * _WORKGROUP, 4), GUARD, np.float32))
    bindings = {0: ge.Buffer(_vec4(points)), 1: slots, 2: palette, 3: posed}
    return [
        ge.Dispatch(pipeline, bindings, workgroups),
        ge.Read(
            name, posed, shape=(count, 4), expect=None if expected is None else _vec4(expected)
        ),
        ge.Read(f"{name}_guard", posed, offset=16 * count),
    ]


def _vec4(points: ge.Array) -> ge.Array:
    return homogeneous(points).astype(np.float32)


def _all_rigs(
    prepare: Preparation,
    pipeline: ge.ComputePipeline = _PIPELINE,
    reference: ge.Reference | None = None,
) -> list[ge.Step]:
    steps = []
    for name, rig in rigs().items():
        skin, palette = prepare(rig)
        inputs = ge.Buffer(_slots(skin)), ge.Buffer(by_columns(palette))
        expected = None if reference is None else reference[f"posed/{name}"]
        steps += _skin(name, skin.points, *inputs, pipeline, expected)
    return steps


def _assets(reference: ge.Reference) -> dict[str, ge.Array]:
    """The page picks its inputs from these tables, a row for each step of its slider."""
    poses = [twisted(degrees) for degrees in _SLIDER_DEGREES]
    assets = {
        "edges": edges(reference["mesh/triangles"])[0].astype(np.uint32),
        "camera": CAMERA.astype(np.float32),
        "radii": np.array([ring_radius(RING_WEIGHTS, d) for d in _SLIDER_DEGREES], np.float32),
    }
    wrong = {bug.name: bug.options["prepare"] for bug in PALETTE_BUGS}
    for name, prepare in {"none": correct, **wrong}.items():
        assets[f"{name}_slots"] = _slots(prepare(poses[0])[0])
        assets[f"{name}_palettes"] = by_columns(np.array([prepare(rig)[1] for rig in poses]))
    return assets
