"""Five wrong ways to play a track, and two bugs that reach the GPU."""

from dataclasses import replace

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import about, along_arc, nlerp
from .scene import Z_AXIS


def by_angle(start: ge.Array, end: ge.Array, fraction: ge.Array) -> ge.Array:
    first, last = (np.degrees(2 * np.arctan2(key[..., 2], key[..., 3])) for key in (start, end))
    return about(Z_AXIS, first + (last - first) * fraction)


def negating_only_z(start: ge.Array, end: ge.Array, fraction: ge.Array) -> ge.Array:
    opposed = np.vecdot(start, end)[..., None] < 0
    return along_arc(start, np.where(opposed, end * (1, 1, -1, 1), end), fraction)


def sixtieth_per_frame(shown: ge.Array) -> ge.Array:
    return np.arange(len(shown)) / 60


_OFF_THE_ARC = ["nine_samples", "frames"]
# A symptom is the bug's largest pose error at 30 Hz.
HOST_BUGS = [
    ge.Bug(
        "no_sign_choice",
        "the end key is never negated",
        options={"between": along_arc},
        rejected_by=_OFF_THE_ARC,
        passes=["end_poses"],
        symptom=2,
    ),
    ge.Bug(
        "naive_angle",
        "the angle itself is interpolated",
        options={"between": by_angle},
        rejected_by=_OFF_THE_ARC,
        passes=["end_poses"],
        symptom=2,
    ),
    ge.Bug(
        "fixed_step",
        "time advances by 1/60 s a frame",
        options={"clock": sixtieth_per_frame},
        rejected_by=["frames", "shared_times"],
        passes=["end_poses"],
        symptom=0.1743,
    ),
    ge.Bug(
        "nlerp",
        "NLERP stands in for SLERP",
        options={"between": nlerp},
        rejected_by=[*_OFF_THE_ARC, "speed"],
        passes=["end_poses"],
        symptom=1.7e-4,
    ),
    ge.Bug(
        "only_z_negated",
        "only z of the end key is negated",
        options={"between": negating_only_z},
        rejected_by=_OFF_THE_ARC,
        symptom=0.3473,
    ),
]
NO_SIGN_CHOICE = replace(
    HOST_BUGS[0],
    rejected_by=["middle_probes", "middle_picture", "axes"],
    passes=["start_probes", "end_probes"],
)
TURNED_BACKWARDS = ge.Bug(
    "turned_backwards",
    "the shader turns by the conjugate quaternion",
    patch={"+ pose.w * twice_cross": "- pose.w * twice_cross"},
    rejected_by=["start_probes", "end_probes", "axes"],
    passes=["middle_probes", "middle_picture"],
)
