"""The turned axes and the pictures of the rod, against the analytic arc."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import turned_axes
from .checks import answer
from .plan import middle_picture
from .scene import BLACK, GREEN, MOMENTS, NINE_TIMES, OBLIQUE_POSES, short_arc

# Moment: (row, column) of a pixel on the rod, and of one that a wrong turn would cover.
_PROBES = {
    "start": ((112, 37), (143, 37)),
    "middle": ((128, 36), (128, 220)),
    "end": ((143, 37), (112, 37)),
}
_ARC = short_arc(NINE_TIMES)
_AXES_LIMIT, _ROUNDING = 2e-6, "about eight float32 roundings of values up to 2"


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    right, unsigned = run["slerp"], run["no_sign_choice"]
    yield from _checks(right)
    oblique = _axis_errors(run["oblique"], OBLIQUE_POSES)
    yield ge.at_most("oblique_axes", oblique, _AXES_LIMIT, _ROUNDING)
    swapped = _probes(unsigned, "middle")
    yield ge.Control(
        "no_sign_choice",
        _checks(unsigned),
        rejected_by=["middle_probes", "middle_picture", "axes"],
        passes=["start_probes", "end_probes"],
        signature=[ge.equal("swapped", swapped, (BLACK, GREEN), "the rod points the other way")],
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
    yield ge.Picture("rod", caption, lambda: np.hstack([right[moment] for moment in MOMENTS]))
    yield ge.Answer(f"{answer(reference)} The shader's poses are within {error:.1e} of that arc.")


def _probes(case: ge.CaseResult, moment: str) -> list[ge.Array]:
    return [case[moment][pixel] for pixel in _PROBES[moment]]


def _axis_errors(case: ge.CaseResult, poses: ge.Array = _ARC) -> ge.Array:
    gaps = case["axes"][..., :3] - turned_axes(poses)
    return np.asarray(np.linalg.norm(gaps, axis=-1))


def _checks(case: ge.CaseResult) -> Iterator[ge.Check]:
    for moment in MOMENTS:
        reason = "0 and 1 convert exactly, and both pixels are far from an edge"
        yield ge.equal(f"{moment}_probes", _probes(case, moment), (GREEN, BLACK), reason)
    reason = "no pixel centre lies within 0.1 of an edge, more than any sub-pixel step"
    yield ge.close_image("middle_picture", case["middle"], middle_picture(), 0, reason)
    yield ge.at_most("axes", _axis_errors(case), _AXES_LIMIT, _ROUNDING)
