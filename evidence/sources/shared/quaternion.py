"""Rotations as XYZW quaternions on the last axis. Every function broadcasts."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

# Beyond this the sine of the angle between two keys is too small to divide by.
_NEARLY_PARALLEL = 0.9995


def normalise(vector: ArrayLike) -> ge.Array:
    values = np.asarray(vector, np.float64)
    largest = np.abs(values).max(axis=-1, keepdims=True)
    if not (np.isfinite(largest) & (largest > 0)).all():
        raise ValueError("only a finite vector other than zero can be normalised")
    # Scaled first, so that the squares of huge or tiny components survive.
    scaled = values / largest
    return np.asarray(scaled / np.linalg.norm(scaled, axis=-1, keepdims=True))


def about(axis: ArrayLike, degrees: ArrayLike) -> ge.Array:
    half = np.radians(np.asarray(degrees, np.float64))[..., None] / 2
    return np.concatenate([normalise(axis) * np.sin(half), np.cos(half)], axis=-1)


def rotate(quaternion: ArrayLike, point: ArrayLike) -> ge.Array:
    q, p = normalise(quaternion), np.asarray(point, np.float64)
    with np.errstate(all="ignore"):
        twice_cross = 2 * np.cross(q[..., :3], p)
        turned: ge.Array = p + q[..., 3:] * twice_cross + np.cross(q[..., :3], twice_cross)
    if not np.isfinite(turned).all():
        raise ValueError("the rotated point is not finite")
    return turned


def turned_axes(quaternion: ArrayLike) -> ge.Array:
    """The images of the three unit axes, one a row."""
    return rotate(np.asarray(quaternion)[..., None, :], np.eye(3))


def pose_error(first: ArrayLike, second: ArrayLike) -> ge.Array:
    """The farthest that a unit axis lands apart. Components will not do: q and -q are one pose."""
    gaps = np.linalg.norm(turned_axes(first) - turned_axes(second), axis=-1)
    return np.asarray(gaps.max(axis=-1))


def slerp(start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> ge.Array:
    """The short way round, at constant speed."""
    return along_arc(*_same_side(start, end), fraction)


def nlerp(start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> ge.Array:
    """The short way round, fastest in the middle."""
    return _along_chord(*_same_side(start, end), fraction)


def along_arc(start: ge.Array, end: ge.Array, fraction: ArrayLike) -> ge.Array:
    """The great arc between two unit quaternions as given, be it the long way round."""
    u = np.asarray(fraction, np.float64)[..., None]
    cosine = np.clip(np.vecdot(start, end), -1, 1)[..., None]
    angle = np.arccos(np.minimum(cosine, _NEARLY_PARALLEL))
    arc = (np.sin((1 - u) * angle) * start + np.sin(u * angle) * end) / np.sin(angle)
    return np.where(cosine > _NEARLY_PARALLEL, _along_chord(start, end, fraction), arc)


def _along_chord(start: ge.Array, end: ge.Array, fraction: ArrayLike) -> ge.Array:
    u = np.asarray(fraction, np.float64)[..., None]
    return normalise((1 - u) * start + u * end)


def _same_side(start: ArrayLike, end: ArrayLike) -> tuple[ge.Array, ge.Array]:
    first, second = normalise(start), normalise(end)
    return first, np.where(np.vecdot(first, second)[..., None] < 0, -second, second)
