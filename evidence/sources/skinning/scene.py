"""An open cylinder on two bones, and one point that can be skinned by hand."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.transforms import rotation_z, translation
from .skin import Skin, bind_inverse

RINGS, SPOKES, HEIGHT = 9, 24, 2
RING_WEIGHTS = np.linspace(0, 1, RINGS)
"""The upper bone's weight in each ring."""
TWISTS = (0, 90, 180)
HAND_RESULT = (0.5, 1.5, 0)

GUARD = -7.0
"""Fills the output beforehand; the threads past the last vertex must leave it."""


@dataclass(frozen=True)
class Rig:
    """A skin, with each joint's world matrix in the bind pose and in the current one."""

    skin: Skin
    bind: ge.Array
    world: ge.Array


def cylinder() -> Skin:
    ring, spoke = np.divmod(np.arange(RINGS * SPOKES), SPOKES)
    angle, weight = 2 * np.pi * spoke / SPOKES, RING_WEIGHTS[ring]
    points = np.column_stack([np.cos(angle), np.sin(angle), HEIGHT * weight])
    return Skin(points, np.tile([0, 1], (len(points), 1)), np.column_stack([1 - weight, weight]))


def triangles() -> ge.Array:
    a = np.arange((RINGS - 1) * SPOKES)
    b = a - a % SPOKES + (a + 1) % SPOKES
    return np.column_stack([a, b, b + SPOKES, a, b + SPOKES, a + SPOKES]).reshape(-1, 3)


def edges(faces: ge.Array) -> tuple[ge.Array, ge.Array]:
    """The distinct edges, and how many triangles share each."""
    pairs = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    return np.unique(pairs, axis=0, return_counts=True)


def twisted(degrees: float) -> Rig:
    return _two_bones(cylinder(), translation(z=HEIGHT), degrees)


def hand() -> Rig:
    """Here the offset does not commute with the turn, so the order of factors shows."""
    point = Skin(np.array([(1.0, 1, 0)]), np.array([(0, 1)]), np.array([(0.5, 0.5)]))
    return _two_bones(point, translation(y=1), 90)


def rigs() -> dict[str, Rig]:
    quarter = twisted(90)
    skin = quarter.skin
    exchanged = Skin(skin.points, skin.joints[:, ::-1], skin.weights[:, ::-1])
    poses = {f"twist_{degrees}": twisted(degrees) for degrees in TWISTS}
    return poses | {"slots_exchanged": replace(quarter, skin=exchanged), "hand": hand()}


def closed_form(points: ge.Array, degrees: float) -> ge.Array:
    """The twisted cylinder, without matrices."""
    weight = points[:, 2] / HEIGHT
    mean_turn = 1 - weight + weight * np.exp(1j * np.radians(degrees))
    flat = (points[:, 0] + 1j * points[:, 1]) * mean_turn
    return np.column_stack([flat.real, flat.imag, points[:, 2]])


def ring_radius(weight: ArrayLike, degrees: float) -> ge.Array:
    """sqrt(1 - 4 w (1 - w) sin^2(twist / 2)), written so that it does not cancel near 0."""
    half = np.radians(degrees) / 2
    return np.asarray(np.hypot(np.cos(half), (1 - 2 * np.asarray(weight)) * np.sin(half)))


def radii(points: ge.Array) -> ge.Array:
    """Each vertex's distance from the axis, as (ring, spoke)."""
    return np.asarray(np.linalg.norm(points[:, :2].astype(np.float64), axis=1)).reshape(RINGS, -1)


def _two_bones(skin: Skin, offset: ge.Array, degrees: float) -> Rig:
    root = np.eye(4)
    child = root @ offset @ rotation_z(np.radians(degrees))
    return Rig(skin, np.array([root, root @ offset]), np.array([root, child]))


def correct(rig: Rig) -> tuple[Skin, ge.Array]:
    return rig.skin, rig.world @ bind_inverse(rig.bind)
