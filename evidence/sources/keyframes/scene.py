"""A rod that turns about z from 170 to -170 degrees, and what its motion should be."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.quaternion import about

SIZE = 256

Z_AXIS = (0, 0, 1)
TIP = (1, 0, 0)
DURATION = 2
KEYS = about(Z_AXIS, [170, -170])

NINE_TIMES = np.linspace(0, DURATION, 9)
RATES = (30, 60, 144)
SHARED_RATE = 6
SEEK_TIMES = np.array([0, 1.9, 0.1, 1.3, 0.7, 2, 0.35, 1, 0.999, 0])

ARC_DEGREES = (20, 120)
SPEED_STEP = 0.02
SPEED_TIMES = SPEED_STEP * np.arange(101)

MOMENTS = {"start": 0, "middle": 4, "end": 8}
"""Which of the nine times are drawn."""
GREEN, BLACK = (0, 255, 0, 255), (0, 0, 0, 255)
# The track's quaternions have x = y = 0, and so cannot show a shader that mixes those up.
OBLIQUE_POSES = about((1, 2, 3), [40, 170, -100])


def frame_times(rate: int, duration: int = DURATION) -> ge.Array:
    return np.arange(duration * rate + 1) / rate


def short_arc(times: ArrayLike) -> ge.Array:
    """The analytic poses: 10 degrees a second, through 180."""
    return about(Z_AXIS, 170 + 10 * np.asarray(times))


def nlerp_speeds(arc_degrees: float) -> ge.Array:
    """NLERP's mean speed in each interval, in degrees a second, from its closed form."""
    u, half = SPEED_TIMES / DURATION, np.radians(arc_degrees) / 2
    turned = 2 * np.arctan2(u * np.sin(half), 1 - u + u * np.cos(half))
    return np.asarray(np.degrees(np.diff(turned)) / SPEED_STEP)


def middle_picture() -> ge.Array:
    """At 180 degrees the rod's edges lie at columns 25.6 and 128, and rows 122.88 and 133.12."""
    image = np.full((SIZE, SIZE, 4), BLACK, np.uint8)
    image[123:133, 26:128] = GREEN
    return image
