"""A rotation track. It keeps no state, so a pose depends on its time alone."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.quaternion import normalise, slerp

Interpolation = Callable[[ge.Array, ge.Array, ge.Array], ge.Array]


class Track:
    def __init__(self, times: ArrayLike, keys: ArrayLike, between: Interpolation = slerp) -> None:
        self._times = np.array(times, np.float64)
        if self._times.ndim != 1 or not self._times.size or np.shape(keys) != (self._times.size, 4):
            raise ValueError("a track needs at least one key, and one quaternion for each time")
        with np.errstate(all="ignore"):
            self._spans = np.diff(self._times)
        if not np.isfinite([*self._times, *self._spans]).all() or (self._spans <= 0).any():
            raise ValueError("key times must be finite and strictly increasing")
        self._keys, self._between = normalise(keys), between

    def at(self, times: ArrayLike) -> ge.Array:
        """The poses at the times. Outside the keys, the nearest one holds."""
        wanted = np.asarray(times, np.float64)
        if not np.isfinite(wanted).all():
            raise ValueError("a pose needs a finite time")
        if not self._spans.size:
            return np.tile(self._keys[0], (*wanted.shape, 1))
        inside = np.clip(wanted, self._times[0], self._times[-1])
        key = np.searchsorted(self._times[1:-1], inside, side="right")
        fraction = (inside - self._times[key]) / self._spans[key]
        return self._between(self._keys[key], self._keys[key + 1], fraction)
