"""The right way to play a track, and five wrong ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import about, along_arc, nlerp, slerp
from .scene import Z_AXIS
from .track import Interpolation


@dataclass(frozen=True)
class Player:
    """`clock` turns the times at which frames are shown into the times that are sampled."""

    between: Interpolation = slerp
    clock: Callable[[ge.Array], ge.Array] = np.asarray


def by_angle(start: ge.Array, end: ge.Array, fraction: ge.Array) -> ge.Array:
    first, last = (np.degrees(2 * np.arctan2(key[..., 2], key[..., 3])) for key in (start, end))
    return about(Z_AXIS, first + (last - first) * fraction)


def negating_only_z(start: ge.Array, end: ge.Array, fraction: ge.Array) -> ge.Array:
    opposed = np.vecdot(start, end)[..., None] < 0
    return along_arc(start, np.where(opposed, end * (1, 1, -1, 1), end), fraction)


def sixtieth_per_frame(shown: ge.Array) -> ge.Array:
    return np.arange(len(shown)) / 60


PLAYERS = {
    "slerp": Player(),
    "no_sign_choice": Player(along_arc),
    "naive_angle": Player(by_angle),
    "fixed_step": Player(clock=sixtieth_per_frame),
    "nlerp": Player(nlerp),
    "only_z_negated": Player(negating_only_z),
}
