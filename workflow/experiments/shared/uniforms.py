"""Uniforms on the CPU: the articles' stream, and the twins of a shader's."""

import numpy as np

import gpu_evidence.api as ge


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
