"""The poses on the host, and the GPU's axes and pictures, against the analytic arc."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import about, normalise, pose_error, rotate, slerp, turned_axes
from ..shared.sections import Arrays
from . import scene
from .scene import KEYS, NINE_TIMES, short_arc
from .track import Track

POSE_LIMIT, SPEED_LIMIT = 1e-12, 1e-9
_POSES = "the article's limit, a thousand times float64 rounding"
WHY_SPEEDS = "rounding of the tips, magnified about 3,000 times by the step and by degrees"
STEADY = np.array(scene.ARC_DEGREES)[:, None] / scene.DURATION

# Moment: (row, column) of a pixel on the rod, and of one that a wrong turn would cover.
_PROBES = {
    "start": ((112, 37), (143, 37)),
    "middle": ((128, 36), (128, 220)),
    "end": ((143, 37), (112, 37)),
}
_ARC = short_arc(NINE_TIMES)
AXES_LIMIT, WHY_AXES = 2e-6, "about eight float32 roundings of values up to 2"


def motion_errors(motions: Arrays) -> dict[str, ge.Array]:
    frames = {rate: motions[f"{rate}hz"] for rate in scene.RATES}
    times = np.concatenate([scene.frame_times(rate) for rate in scene.RATES])
    shared = [poses[:: rate // scene.SHARED_RATE] for rate, poses in frames.items()]
    nine = pose_error(motions["nine"], short_arc(NINE_TIMES))
    return {
        "nine_samples": nine,
        "end_poses": nine[[0, -1]],
        "frames": pose_error(np.concatenate(list(frames.values())), short_arc(times)),
        "shared_times": pose_error(shared, motions["shared"]),
        "seeks": pose_error(motions["seeks"], short_arc(scene.SEEK_TIMES)),
    }


def motion_checks(motions: Arrays) -> Iterator[ge.Check]:
    for name, errors in motion_errors(motions).items():
        yield ge.at_most(name, errors, POSE_LIMIT, _POSES)
    yield ge.at_most("speed", np.abs(motions["speeds"] - STEADY), SPEED_LIMIT, WHY_SPEEDS)


def sign_checks() -> Iterator[ge.Check]:
    poses = np.array([about(axis, 170) for axis in (scene.Z_AXIS, (1, 2, 3))])
    scaled = [factor * poses for factor in (-1, 7, 1e300)]
    yield ge.at_most("same_pose", pose_error(scaled, poses), POSE_LIMIT, _POSES)
    still = slerp(poses, -poses, NINE_TIMES[:, None] / scene.DURATION)
    yield ge.at_most("opposite_keys", pose_error(still, poses), POSE_LIMIT, _POSES)
    halfway = rotate(slerp((0, 0, 0, 1), (0, 0, 1, 0), 0.5), scene.TIP)
    yield ge.close("half_turn", halfway, (0, 1, 0), POSE_LIMIT, _POSES)


def refusals() -> ge.Check:
    attempts: dict[str, Callable[[], object]] = {
        "zero quaternion": partial(normalise, (0, 0, 0, 0)),
        "NaN quaternion": partial(normalise, (0, 0, np.nan, 1)),
        "infinite quaternion": partial(normalise, (0, 0, np.inf, 1)),
        "overflowing point": partial(rotate, KEYS[0], (1.7e308, 1.7e308, 0)),
        "empty track": partial(Track, [], np.empty((0, 4))),
        "missing key": partial(Track, [0, 1, 2], KEYS),
        "unordered times": partial(Track, [1, 0], KEYS),
        "repeated time": partial(Track, [1, 1], KEYS),
        "infinite key time": partial(Track, [0, np.inf], KEYS),
        "NaN key time": partial(Track, [np.nan, 1], KEYS),
        "NaN sample time": partial(Track([0, 1], KEYS).at, np.nan),
    }
    return ge.refuses("bad_input", attempts, "none of these describes a pose")


def probes(case: ge.CaseResult, moment: str) -> list[ge.Array]:
    return [case[moment][pixel] for pixel in _PROBES[moment]]


def axis_errors(case: ge.CaseResult, poses: ge.Array = _ARC) -> ge.Array:
    gaps = case["axes"] - np.insert(turned_axes(poses), 3, 0, axis=-1)
    return np.asarray(np.linalg.norm(gaps, axis=-1))


def rod_checks(case: ge.CaseResult) -> Iterator[ge.Check]:
    for moment in scene.MOMENTS:
        reason = "0 and 1 convert exactly, and both pixels are far from an edge"
        yield ge.equal(f"{moment}_probes", probes(case, moment), (scene.GREEN, scene.BLACK), reason)
    reason = "no pixel centre lies within 0.1 of an edge, more than any sub-pixel step"
    yield ge.close_image("middle_picture", case["middle"], scene.middle_picture(), 0, reason)
    yield ge.at_most("axes", axis_errors(case), AXES_LIMIT, WHY_AXES)
