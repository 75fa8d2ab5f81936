"""Uniforms on the CPU: the articles' stream, and the twins of a shader's."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

_MULTIPLIER, _INCREMENT = np.uint32(747796405), np.uint32(2891336453)


class Twister:
    """MT19937 as C++ seeds it, one uniform per 32-bit word."""

    def __init__(self, seed: int) -> None:
        # RandomState keeps the classic seeding; MT19937(seed) and default_rng do not.
        self._state = np.random.RandomState(seed)

    def words(self, shape: int | tuple[int, ...]) -> ge.Array:
        return self._state.randint(0, 1 << 32, shape, dtype=np.uint32)

    def uniforms(self, shape: int | tuple[int, ...]) -> ge.Array:
        """(word + 1/2) / 2^32: never 0 and never 1."""
        return (self.words(shape) + 0.5) * 2.0**-32


def uniforms_from_words(words: ge.Array) -> ge.Array:
    """What `random.wgsl` makes of the words."""
    return np.asarray(((words >> 9) + 0.5) * 2.0**-23)


class Streams:
    """The streams of `random.wgsl`, one for each seed and index. The two broadcast."""

    def __init__(self, seeds: ArrayLike, indices: ArrayLike) -> None:
        seed, index = (np.ravel(a).astype(np.uint32) for a in np.broadcast_arrays(seeds, indices))
        key = _permuted(seed * _MULTIPLIER + _INCREMENT)
        self._states = _permuted((index + key) * _MULTIPLIER + _INCREMENT)
        self._increments = 2 * (index ^ key) + 1

    def draw(self, count: int, which: ge.Array | slice = slice(None)) -> ge.Array:
        """The next `count` uniforms of the chosen streams, as (count, streams)."""
        words = []
        for _ in range(count):
            self._states[which] = self._states[which] * _MULTIPLIER + self._increments[which]
            words.append(_permuted(self._states[which]))
        return uniforms_from_words(np.array(words))


def _permuted(states: ge.Array) -> ge.Array:
    mixed = ((states >> ((states >> 28) + 4)) ^ states) * np.uint32(277803737)
    return np.asarray((mixed >> 22) ^ mixed)
