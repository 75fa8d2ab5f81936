"""Judges the interpolation on the host, and a GPU's rod."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import pose_error, rotate
from ..shared.sections import section
from . import checks, plots, scene
from .checks import rod_checks
from .controls import HOST_BUGS, NO_SIGN_CHOICE, TURNED_BACKWARDS, sixtieth_per_frame
from .track import Track


def judge_reference(reference: ge.Reference) -> ge.Findings:
    yield from checks.motion_checks(section(reference, "slerp"))
    expected_speeds = [scene.nlerp_speeds(degrees) for degrees in scene.ARC_DEGREES]
    yield ge.close(
        "nlerp_speed",
        reference["nlerp/speeds"],
        expected_speeds,
        checks.SPEED_LIMIT,
        checks.WHY_SPEEDS,
    )
    yield from checks.sign_checks()
    yield checks.refusals()
    for bug in HOST_BUGS:
        motions = section(reference, bug.name)
        error = pose_error(motions["30hz"], scene.short_arc(scene.frame_times(30))).max()
        reason = "the size of this bug, to two digits"
        signature = ge.close("pose error", error, bug.symptom, 0.03 * bug.symptom, reason)
        yield bug.control(checks.motion_checks(motions), signature=signature)
    yield from _figures(reference)
    caption = "The rod under the naive angle (above) and on the short arc (below)"
    yield ge.Plot("poses", caption, partial(plots.poses, reference), size=(5, 2.2))
    caption = "SLERP turns at a constant speed; NLERP is fastest in the middle"
    yield ge.Plot("speeds", caption, partial(plots.speeds, reference))
    yield ge.Answer(answer(reference))


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    right, unsigned = run["slerp"], run["no_sign_choice"]
    yield from rod_checks(right)
    oblique = checks.axis_errors(run["oblique"], scene.OBLIQUE_POSES)
    yield ge.at_most("oblique_axes", oblique, checks.AXES_LIMIT, checks.WHY_AXES)
    swapped = checks.probes(unsigned, "middle")
    signature = ge.equal(
        "swapped", swapped, (scene.BLACK, scene.GREEN), "the rod points the other way"
    )
    yield NO_SIGN_CHOICE.control(rod_checks(unsigned), signature=signature)
    yield TURNED_BACKWARDS.control(rod_checks(run["turned_backwards"]))
    on_rod, off_rod = checks.probes(right, "middle")
    green, error = np.count_nonzero(right["middle"][..., 1]), checks.axis_errors(right).max()
    yield ge.Figure("midpoint_pixel_36_128", on_rod)
    yield ge.Figure("midpoint_pixel_220_128", off_rod)
    yield ge.Figure("midpoint_green_pixels", green)
    yield ge.Figure("gpu_max_basis_error", error)
    caption = "The rod at 0, 1 and 2 s"
    yield ge.Picture("rod", caption, lambda: np.hstack([right[moment] for moment in scene.MOMENTS]))
    yield ge.Answer(f"{answer(reference)} The shader's poses are within {error:.1e} of that arc.")


def _degrees(pose: ge.Array) -> float:
    x, y, _ = rotate(pose, scene.TIP)
    return float(np.degrees(np.arctan2(y, x)) % 360)


def _figures(reference: ge.Reference) -> ge.Findings:
    errors = checks.motion_errors(section(reference, "slerp"))
    tips = {
        name: rotate(reference[f"{name}/nine"], scene.TIP)
        for name in ("slerp", "naive_angle", "no_sign_choice")
    }
    steady, uneven = reference["slerp/speeds"], reference["nlerp/speeds"]
    slow_track, slow_frames = Track([0, 4], scene.KEYS), scene.frame_times(30, duration=4)
    figures = {
        "key_quaternions": scene.KEYS,
        "short_arc_tips": tips["slerp"][::2],
        "naive_tips": tips["naive_angle"][::2],
        "slerp_quaternion_half_second": reference["slerp/nine"][2],
        "no_sign_choice_tip_error": np.linalg.norm(tips["no_sign_choice"][4] - tips["slerp"][4]),
        "frame_samples": errors["frames"].size,
        "common_time_samples": errors["shared_times"].size,
        "speed_rows": steady.size,
        "slerp_speed_120": steady[1].mean(),
        "slerp_speed_120_max_deviation": np.abs(steady - checks.STEADY)[1].max(),
        "nlerp_speed_range_20": [uneven[0].min(), uneven[0].max()],
        "nlerp_speed_range_120": [uneven[1].min(), uneven[1].max()],
        "nlerp_speed_120_max_deviation": np.abs(uneven - checks.STEADY)[1].max(),
        "trajectory_max_basis_error": errors["frames"].max(),
        "common_time_max_basis_error": errors["shared_times"].max(),
        "seek_max_basis_error": errors["seeks"].max(),
        "four_second_pose_degrees": _degrees(slow_track.at(1)),
        "four_second_fixed_step_degrees": _degrees(
            slow_track.at(sixtieth_per_frame(slow_frames)[-1])
        ),
    }
    yield from (ge.Figure(name, value) for name, value in figures.items())


def answer(reference: ge.Reference) -> str:
    errors = checks.motion_errors(section(reference, "slerp"))["frames"]
    short, long = (_degrees(reference[f"{name}/nine"][4]) for name in ("slerp", "naive_angle"))
    steady, uneven = (reference[f"{name}/speeds"][1] for name in ("slerp", "nlerp"))
    return (
        f"SLERP passes through {short:.0f} degrees and the naive angle through "
        f"{round(long) % 360}. Over 120 degrees SLERP holds {steady.mean():.0f} deg/s, while NLERP "
        f"varies from {uneven.min():.1f} to {uneven.max():.1f}. At {len(scene.RATES)} frame rates, "
        f"{np.count_nonzero(errors <= checks.POSE_LIMIT)} of {errors.size} poses lie on the "
        "short arc."
    )
