"""The same checks and controls, in float64 for the reference and in float32 for a run."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.precision import Precision
from ..shared.sections import Arrays, section
from . import plots, scene
from .checks import FLOAT32, FLOAT64, controls, distance, errors, refusal_findings, within
from .controls import NO_BOUNDS_CHECK
from .scene import RINGS, SPOKES, radii
from .skin import pose

_MIDDLE, _QUARTER = RINGS // 2, RINGS // 4


def judge_reference(reference: ge.Reference) -> ge.Findings:
    bind, posed = reference["mesh/points"], section(reference, "posed")
    found = errors(posed, bind)
    yield from _mesh(bind, reference["mesh/triangles"])
    yield from within(found, FLOAT64)
    yield from controls(lambda bug: errors(section(reference, bug), bind), FLOAT64)
    yield from refusal_findings()

    rings = {degrees: radii(posed[f"twist_{degrees}"]) for degrees in scene.TWISTS}
    exercise = radii(pose(*scene.correct(scene.twisted(120))))
    omitted, reversed_ = reference["inverse_omitted/hand"], reference["order_reversed/hand"]
    collapsed = _areas(posed["twist_180"], reference["mesh/triangles"]) < FLOAT64.limit
    figures = {
        "middle_ring_radius": [ring[_MIDDLE].max() for ring in rings.values()],
        "quarter_ring_radius": [ring[_QUARTER].max() for ring in rings.values()],
        "vertex_96_at_90": posed["twist_90"][96],
        "vertex_168_at_90": posed["twist_90"][168],
        "radius_120_half_weight": exercise[_MIDDLE].max(),
        "radius_120_quarter_weight": exercise[_QUARTER].max(),
        "hand_control_correct": posed["hand"][0],
        "hand_control_inverse_omitted": omitted[0],
        "hand_control_reversed": reversed_[0],
        "hand_control_errors": distance(np.vstack([omitted, reversed_]), scene.HAND_RESULT),
        "bind_max_error": found["bind_pose"].max(),
        "position_max_error": found["positions"].max(),
        "radius_max_error": found["radii"].max(),
        "z_max_error": found["heights"].max(),
        "end_ring_max_error": found["end_rings"].max(),
        "collapsed_triangles_at_180": collapsed.sum(),
        "rings_angle_z_w_formula_min_max": [
            [
                degrees,
                scene.HEIGHT * w,
                w,
                float(scene.ring_radius(w, degrees)),
                ring.min(),
                ring.max(),
            ]
            for degrees, by_ring in rings.items()
            for w, ring in zip(scene.RING_WEIGHTS, by_ring, strict=True)
        ],
    }
    yield from (ge.Figure(name, value) for name, value in figures.items())
    caption = "The skinned cylinder, with its middle ring highlighted"
    yield ge.Plot("wireframes", caption, partial(plots.wireframes, reference))
    caption = "Ring radii (dots) on the formula (lines)"
    yield ge.Plot("radii", caption, partial(plots.radius_by_height, reference))
    yield _answer(found, rings[180][_MIDDLE].max(), FLOAT64)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    names = list(scene.rigs())

    def errors_of(case: str) -> dict[str, ge.Array]:
        return errors({name: run[case][name][:, :3] for name in names}, reference["mesh/points"])

    def checks(case: str) -> Iterator[ge.Check]:
        yield from within(errors_of(case), FLOAT32)
        guards = np.concatenate([run[case][f"{name}_guard"] for name in names])
        yield ge.equal("guard", guards, scene.GUARD, "threads past the last vertex must not write")

    yield from checks("skin")
    yield from controls(errors_of, FLOAT32)
    yield NO_BOUNDS_CHECK.control(checks("no_bounds_check"))
    skinned = run["skin"]
    error = max(distance(skinned[n][:, :3], reference[f"posed/{n}"]).max() for n in names)
    pinch = radii(skinned["twist_180"])[_MIDDLE].max()
    yield ge.at_most("reference", error, *FLOAT32)
    yield ge.Figure("gpu_max_error", error)
    yield ge.Figure("gpu_collapsed_ring_radius", pinch)
    yield _answer(errors_of("skin"), pinch, FLOAT32)


def _answer(found: Arrays, pinch: float, precision: Precision) -> ge.Answer:
    matching = found["positions"] <= precision.limit
    sound = all(check.passed for check in within(found, precision))
    return ge.Answer(
        f"{'It is a property of linear blending' if sound else 'There is a bug'}: at 180 degrees "
        f"the middle ring's radius is {pinch:.3f}, and {matching.sum()} of {matching.size} "
        f"posed vertices match the blend's closed form to {precision.limit:g}."
    )


def _areas(points: ge.Array, faces: ge.Array) -> ge.Array:
    a, b, c = points[faces.T]
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def _mesh(points: ge.Array, faces: ge.Array) -> ge.Findings:
    pairs, sharing = scene.edges(faces)
    counts = {
        "vertices": len(points),
        "triangles": len(faces),
        "edges": len(pairs),
        "boundary_edges": int(np.count_nonzero(sharing == 1)),
    }
    quads = (RINGS - 1) * SPOKES
    tube = (RINGS * SPOKES, 2 * quads, 3 * quads + SPOKES, 2 * SPOKES)
    yield ge.equal("mesh/counts", list(counts.values()), tube, "those of a tube without caps")
    reached = np.arange(len(points)) == 0
    while (crossing := reached[pairs[:, 0]] != reached[pairs[:, 1]]).any():
        reached[pairs[crossing]] = True
    yield ge.holds("mesh/connected", reached, "edges lead from vertex 0 to every other")
    yield ge.at_least("mesh/areas", _areas(points, faces), FLOAT64.limit, "none is zero when bound")
    yield from (ge.Figure(name, count) for name, count in counts.items())
    yield ge.Figure("first_triangles", faces[:2])
    yield ge.Figure("last_triangles", faces[-2:])
