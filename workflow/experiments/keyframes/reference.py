"""Every player is put through the same motions."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import about, rotate
from ..shared.sections import flatten
from .players import PLAYERS, Player
from .scene import (
    ARC_DEGREES,
    DURATION,
    KEYS,
    NINE_TIMES,
    RATES,
    SEEK_TIMES,
    SHARED_RATE,
    SPEED_STEP,
    SPEED_TIMES,
    TIP,
    Z_AXIS,
    frame_times,
)
from .track import Track


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    return flatten({name: _motions(player) for name, player in PLAYERS.items()})


def _motions(player: Player) -> dict[str, ge.Array]:
    track = Track([0, DURATION], KEYS, player.between)
    return {
        "nine": track.at(NINE_TIMES),
        "shared": track.at(frame_times(SHARED_RATE)),
        "seeks": np.array([track.at(time) for time in SEEK_TIMES]),
        "speeds": np.array([_speeds(player, degrees) for degrees in ARC_DEGREES]),
        **{f"{rate}hz": track.at(player.clock(frame_times(rate))) for rate in RATES},
    }


def _speeds(player: Player, arc_degrees: float) -> ge.Array:
    track = Track([0, DURATION], about(Z_AXIS, [0, arc_degrees]), player.between)
    tips = rotate(track.at(SPEED_TIMES), TIP)
    turned = np.arctan2(np.cross(tips[:-1], tips[1:])[:, 2], np.vecdot(tips[:-1], tips[1:]))
    return np.asarray(np.degrees(turned) / SPEED_STEP)
