"""Two mirrors under an orthographic camera, for a square image of any width."""

import numpy as np

import gpu_evidence.api as ge

FIRST_NORMAL, FIRST_OFFSET = np.array([1.0, 0, 1]), 0.0
SECOND_NORMAL, SECOND_OFFSET = np.array([1.0, 0, -1]), 2.0
SECOND_REFLECTANCE = np.array([0.5, 0.75, 0.625])
VIEW = np.array([0.0, 0, -1])


def camera_origins(ids: ge.Array, width: int) -> ge.Array:
    row, column = np.divmod(ids, width)
    x, y = (column + 0.5) * 2 / width - 1, (row + 0.5) * 2 / width - 1
    return np.stack([x, y, np.full(len(ids), 2.0)], axis=1)


def reflectances(ids: ge.Array, width: int) -> ge.Array:
    """The first mirror's colour for each ray: tiles of 16 x 16 pixels."""
    row, column = np.divmod(ids, width)
    return np.stack([0.25 + column % 16 / 32, 0.25 + row % 16 / 32, np.full(len(ids), 0.5)], axis=1)


def first_hits(origins: ge.Array) -> tuple[ge.Array, ge.Array]:
    """Which camera rays meet the first mirror, and where."""
    met, points = _meet_plane(origins, VIEW, FIRST_NORMAL, FIRST_OFFSET)
    x, y, _ = points.T
    return met & (x >= -1) & (x < 0) & (np.abs(y) < 1), points


def second_hits(origins: ge.Array, direction: ge.Array) -> ge.Array:
    met, points = _meet_plane(origins, direction, SECOND_NORMAL, SECOND_OFFSET)
    _, y, z = points.T
    return np.asarray(met & (np.abs(y) < 0.5) & (z >= 0) & (z < 1))


def trace(ids: ge.Array, width: int) -> ge.Array:
    """(r, g, b, number of reflections) per ray, by intersecting and reflecting."""
    once, points = first_hits(camera_origins(ids, width))
    onward = reflect(VIEW, FIRST_NORMAL)
    twice = once & second_hits(points, onward)
    throughput = np.where(once[:, None], reflectances(ids, width), 1.0)
    throughput[twice] *= SECOND_REFLECTANCE
    reflections = np.count_nonzero([once, twice], axis=0)
    leaving = np.array([VIEW, onward, reflect(onward, SECOND_NORMAL)])[reflections]
    return np.column_stack([throughput * sky(leaving), reflections])


def sky(direction: ge.Array) -> ge.Array:
    return np.asarray(0.125 + 0.875 * np.maximum(0, direction[..., 2:]))


def _meet_plane(
    origins: ge.Array, direction: ge.Array, normal: ge.Array, offset: float
) -> tuple[ge.Array, ge.Array]:
    approach = normal @ direction
    distance = (offset - origins @ normal) / (approach or np.inf)
    return distance > 0, origins + distance[:, None] * direction


def reflect(direction: ge.Array, normal: ge.Array) -> ge.Array:
    return np.asarray(direction - 2 * (direction @ normal) / (normal @ normal) * normal)
