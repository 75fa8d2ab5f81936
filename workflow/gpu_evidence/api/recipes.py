"""Large inputs that are published as a recipe and made again on each side."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .commands import Dispatch
from .pipelines import ComputePipeline
from .resources import Array, Buffer
from .shaders import Shader

_SHADER = Shader(str(Path(__file__).with_name("random_words.wgsl")))
_THREADS_PER_WORKGROUP = 256
_MOST_WORKGROUPS = 65535


@dataclass(frozen=True)
class RandomWords:
    """`count` random u32 that the GPU and the CPU can each make, so a large input is never stored.

    Word i is `pcg(i + pcg(seed))`, with the hash of Jarzynski and Olano (2020).
    """

    seed: int
    count: int

    def values(self, start: int = 0, stop: int | None = None) -> Array:
        """Words `start` to `stop`, computed on the CPU."""
        stop = self.count if stop is None else min(stop, self.count)
        return _pcg(np.arange(start, stop, dtype=np.uint32) + self._key())

    def fill(self, buffer: Buffer) -> Dispatch:
        """The command that writes the same words to the start of a storage buffer."""
        recipe = Buffer(np.array([self._key()[0], self.count, 0, 0], np.uint32), "UNIFORM")
        workgroups = min(-(-self.count // _THREADS_PER_WORKGROUP), _MOST_WORKGROUPS)
        return Dispatch(_PIPELINE, {0: recipe, 1: buffer}, workgroups)

    def _key(self) -> Array:
        return _pcg(np.array([self.seed], np.uint32))


_PIPELINE = ComputePipeline(_SHADER, label="random words")


def _pcg(words: Array) -> Array:
    state = words * np.uint32(747796405) + np.uint32(2891336453)
    mixed = ((state >> ((state >> 28) + 4)) ^ state) * np.uint32(277803737)
    return np.asarray((mixed >> 22) ^ mixed)
