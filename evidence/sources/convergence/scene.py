"""The 72 images, the tests of each layer and the runs of the path probe."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import gpu_evidence.api as ge

from ..shared.estimators import ESTIMATORS

SIDE = 32
GRID, COARSE_GRID = 128, 64
ROUNDS = (16, 64, 256)
SEEDS = range(1, 9)
WALL_PIXELS = (924,)
"""The one edge pixel that the source's data shade as a wall."""

Group = tuple[str, int]
"""An estimator and its rounds a pixel."""
GROUPS: list[Group] = list(product(ESTIMATORS, ROUNDS))

EYE, FORWARD = (0.0, 0.0, 3.0), (0.0, 0.0, -1.0)
ALBEDO, MID_GREY = 0.6, 0.5
FURNACE_CELLS = 64
SAMPLING_SEED, SAMPLING_ROUNDS = 17, 262144


SAMPLING_WORDS = ge.RandomWords(SAMPLING_SEED, 4 * SAMPLING_ROUNDS)
"""What the GPU draws from."""
LAYERS = ("geometry", "material", "output", "sampling")


PATHS_PER_LANE = 16
TWIN_SEEDS, TWIN_LANES = (7, 8), 512
"""The GPU's lanes whose paths the CPU follows with the same random numbers."""


class Runs(NamedTuple):
    seeds: Sequence[int]
    paths: int
    depth: int | None


PATH_RUNS = {
    "references": Runs((101, 102), 262144, None),
    "unlimited": Runs(SEEDS, 16384, None),
    "depth_2": Runs(SEEDS, 16384, 2),
}
