"""Ways to make a readback wrong. Each keeps the shape and the type, and makes no NaN."""

from collections.abc import Callable

import numpy as np

from ..api.resources import Array

Spoil = Callable[[Array], Array]

# A judge may loop over a count or allocate by it, so the largest integers come last.
_WILD_INTEGER = 1 << 24
_WILD_FLOAT = 1e30


def halved(values: Array) -> Array:
    return np.asarray(values / 2 if values.dtype.kind in "fc" else values // 2, values.dtype)


def zeros(values: Array) -> Array:
    return np.zeros_like(values)


def shifted(values: Array) -> Array:
    return np.roll(values, 1)


def one_wild(values: Array) -> Array:
    spoiled, middle = values.copy(), values.size // 2
    low, high = _wild(values.dtype)
    spoiled.flat[middle] = low if values.flat[middle] == high else high
    return spoiled


def all_high(values: Array) -> Array:
    return np.full_like(values, _wild(values.dtype)[1])


def all_low(values: Array) -> Array:
    return np.full_like(values, _wild(values.dtype)[0])


def all_largest(values: Array) -> Array:
    """Integers may hold the bits of floats, and then only the largest ones are wild."""
    return np.full_like(values, np.iinfo(values.dtype).max) if values.dtype.kind in "iu" else values


SPOILS: tuple[Spoil, ...] = (halved, zeros, shifted, one_wild, all_high, all_low, all_largest)
"""The last three reach a check that looks at a few values of a constant array, or to one side."""


def _wild(dtype: np.dtype[np.generic]) -> tuple[float, float]:
    if dtype.kind == "b":
        return False, True
    if dtype.kind in "iu":
        limits = np.iinfo(dtype.name)
        return max(limits.min, -_WILD_INTEGER), min(limits.max, _WILD_INTEGER)
    high = min(float(np.finfo(dtype.name).max), _WILD_FLOAT)
    return -high, high
