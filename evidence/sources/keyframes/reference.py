"""The right player and each wrong one are put through the same motions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import about, rotate, slerp
from ..shared.sections import flatten
from . import scene
from .controls import HOST_BUGS
from .track import Interpolation, Track


@dataclass(frozen=True)
class Player:
    """`clock` turns the times at which frames are shown into the times that are sampled."""

    between: Interpolation = slerp
    clock: Callable[[ge.Array], ge.Array] = np.asarray


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    wrong = {bug.name: _motions(Player(**bug.options)) for bug in HOST_BUGS}
    return flatten({"slerp": _motions(Player()), **wrong})


def _motions(player: Player) -> dict[str, ge.Array]:
    track = Track([0, scene.DURATION], scene.KEYS, player.between)
    return {
        "nine": track.at(scene.NINE_TIMES),
        "shared": track.at(scene.frame_times(scene.SHARED_RATE)),
        "seeks": np.array([track.at(time) for time in scene.SEEK_TIMES]),
        "speeds": np.array([_speeds(player, degrees) for degrees in scene.ARC_DEGREES]),
        **{f"{rate}hz": track.at(player.clock(scene.frame_times(rate))) for rate in scene.RATES},
    }


def _speeds(player: Player, arc_degrees: float) -> ge.Array:
    track = Track([0, scene.DURATION], about(scene.Z_AXIS, [0, arc_degrees]), player.between)
    tips = rotate(track.at(scene.SPEED_TIMES), scene.TIP)
    turned = np.arctan2(np.cross(tips[:-1], tips[1:])[:, 2], np.vecdot(tips[:-1], tips[1:]))
    return np.asarray(np.degrees(turned) / scene.SPEED_STEP)
