"""Limits for `close` that grow with the expected value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .resources import Array


@dataclass(frozen=True, eq=False)
class Tolerance:
    """A limit for `close` that grows with the expected value, as made by `ulps` and `relative`.

    Tolerances can be added to each other and to an absolute limit: `1e-7 + ulps(3)`.
    """

    absolute: ArrayLike = 0
    relative: ArrayLike = 0
    ulps: ArrayLike = 0
    dtype: np.dtype[np.generic] | None = None

    # NumPy then leaves `array + tolerance` to `__radd__`.
    __array_ufunc__ = None

    def __add__(self, other: "Tolerance | ArrayLike") -> "Tolerance":
        if not isinstance(other, Tolerance):
            other = Tolerance(absolute=other)
        if np.any(self.ulps) and np.any(other.ulps) and str(self.dtype) != str(other.dtype):
            raise ValueError("limits in the ULPs of two different types cannot be added")
        return Tolerance(
            np.add(self.absolute, other.absolute),
            np.add(self.relative, other.relative),
            np.add(self.ulps, other.ulps),
            self.dtype if np.any(self.ulps) else other.dtype,
        )

    __radd__ = __add__


def ulps(count: ArrayLike, dtype: DTypeLike | None = None) -> Tolerance:
    """Allows `count` steps between neighbouring floats (ULPs), at the expected value.

    The floats are those of the checked array, unless `dtype` names the type that the shader
    computed in. WGSL may flush subnormal numbers to zero, so below the smallest normal number that
    number is allowed as well.
    """
    return Tolerance(ulps=count, dtype=None if dtype is None else np.dtype(dtype))


def relative(share: ArrayLike) -> Tolerance:
    """Allows this share of the expected value's magnitude. An expected zero has to be exact."""
    return Tolerance(relative=share)


def allowed_error(
    check: str, tolerance: Tolerance | ArrayLike, actual: Array, expected: Array
) -> Array:
    """The tolerance as an absolute limit, which is 0 wherever an infinity is expected."""
    if isinstance(tolerance, Tolerance):
        size = np.abs(np.where(np.isfinite(expected), expected, 0), dtype=np.float64)
        allowed = np.asarray(tolerance.absolute + size * np.asarray(tolerance.relative))
        if np.any(tolerance.ulps):
            dtype = actual.dtype if tolerance.dtype is None else tolerance.dtype
            if dtype.kind != "f":
                raise TypeError(f"the check {check!r} counts ULPs, which {dtype} does not have")
            allowed = allowed + _in_ulps(np.asarray(tolerance.ulps), size, np.finfo(dtype.name))
    else:
        allowed = np.asarray(tolerance)
    if not np.isfinite(allowed).all():
        allowed = np.where(np.isinf(expected), 0, allowed)
    if not np.isfinite(allowed).all():
        raise ValueError(f"the check {check!r} needs a finite tolerance")
    return allowed


def _in_ulps(count: Array, size: Array, floats: "np.finfo[np.floating]") -> Array:
    smallest = float(floats.smallest_normal)
    _, exponent = np.frexp(np.maximum(size, smallest))
    step = np.ldexp(1.0, exponent - 1 - floats.nmant)
    return np.asarray(count * step + np.where(size < smallest, smallest, 0))
