"""The box [-1, 1]^3, open towards +z, with a small lamp under its ceiling.

Vectors have xyz on their FIRST axis, which keeps NumPy's inner loops long, and broadcast.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

import gpu_evidence.api as ge

FLOOR, CEILING, LEFT, RIGHT, BACK, LAMP, PLATE, MISS = range(8)
GREY = 0.65
LAMP_RADIANCE = 40.0
LIFT = 1e-7
"""How far a shading point lies above its surface."""
MARGIN = 1e-9
"""Nearer hits are ignored, and hits this close to each other tie."""


@dataclass(frozen=True)
class Square:
    """Opaque from both sides; centred on `axis` at `level`, with its normal along `facing`."""

    axis: int
    level: float
    facing: int
    half_side: float = 1.0

    def __post_init__(self) -> None:
        if not (np.isfinite(self.level) and 0 < self.half_side < np.inf and abs(self.facing) == 1):
            raise ValueError(f"a square needs a finite level, a positive size and a side: {self}")

    @property
    def area(self) -> float:
        return 4 * self.half_side**2

    @np.errstate(divide="ignore", invalid="ignore")
    def plane_distance(self, origins: ge.Array, directions: ge.Array) -> ge.Array:
        return np.asarray((self.level - origins[self.axis]) / directions[self.axis])

    @np.errstate(invalid="ignore")
    def covers(self, origins: ge.Array, directions: ge.Array, distance: ge.Array) -> ge.Array:
        # The slack keeps a ray from slipping through the edge between two faces.
        first, second = (
            abs(origins[axis] + distance * directions[axis]) <= self.half_side + 1e-12
            for axis in (self.axis - 1, self.axis - 2)
        )
        return np.asarray(first & second)

    def form_factor(self, point: tuple[float, float, float]) -> float:
        """In closed form: the cosine-weighted share of the sky that it fills, seen from below."""
        height, total = self.level - point[1], 0.0
        for side_x, side_z in product((-1, 1), repeat=2):
            x = (self.half_side + side_x * point[0]) / height
            z = (self.half_side + side_z * point[2]) / height
            for a, b in ((x, z), (z, x)):
                total += a / np.hypot(1, a) * np.arctan(b / np.hypot(1, a))
        return total / (2 * np.pi)


Scene = Mapping[int, Square]
WALLS = {
    FLOOR: Square(1, -1, 1),
    CEILING: Square(1, 1, -1),
    LEFT: Square(0, -1, 1),
    RIGHT: Square(0, 1, -1),
    BACK: Square(2, -1, 1),
}
BOX = WALLS | {LAMP: Square(1, 0.99, -1, 0.12)}

ALBEDOS = np.zeros((MISS + 1, 3))
ALBEDOS[[FLOOR, CEILING, BACK]] = GREY
ALBEDOS[LEFT], ALBEDOS[RIGHT] = (0.7, 0.1, 0.1), (0.1, 0.7, 0.1)


class Surfaces(NamedTuple):
    """Shading points and their normals, each of shape (3, count)."""

    points: ge.Array
    normals: ge.Array

    def take(self, which: ge.Array | slice) -> "Surfaces":
        return Surfaces(self.points[:, which], self.normals[:, which])


PROBE_POINT = (0.0, -1 + LIFT, 0.0)
PROBE = Surfaces(np.reshape(PROBE_POINT, (3, 1)), np.reshape((0.0, 1.0, 0.0), (3, 1)))


def nearest_hit(
    scene: Scene, origins: ge.Array, directions: ge.Array, *, last_wins_ties: bool = False
) -> tuple[ge.Array, Surfaces]:
    """The face that each ray hits, and the shading point there. Floor and ceiling come first."""
    nearest = np.full(directions.shape[1:], np.inf)
    faces = np.full(nearest.shape, MISS, np.uint8)
    normal_of = np.zeros((3, MISS + 1))
    lead = -MARGIN if last_wins_ties else MARGIN
    for face, square in scene.items():
        distance = square.plane_distance(origins, directions)
        wins = (distance > MARGIN) & (distance < nearest - lead)
        wins &= square.covers(origins, directions, distance)
        nearest, faces = np.where(wins, distance, nearest), np.where(wins, face, faces)
        normal_of[square.axis, face] = square.facing
    normals = normal_of.take(faces, axis=1)
    points = origins + np.where(faces == MISS, 0, nearest) * directions + LIFT * normals
    return faces, Surfaces(points, normals)


def unblocked(scene: Scene, origins: ge.Array, directions: ge.Array, length: ge.Array) -> ge.Array:
    """Whether nothing lies on each ray before `length`."""
    end = length * (1 - MARGIN)
    clear = np.ones(directions.shape[1:], bool)
    for square in scene.values():
        distance = square.plane_distance(origins, directions)
        crosses = (distance > MARGIN) & (distance < end)
        if crosses.any():
            clear &= ~(crosses & square.covers(origins, directions, distance))
    return clear


def require_count(name: str, count: int, least: int = 1) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {count}")
