"""The scenes and sizes of the trials that both the CPU and the GPU go through."""

from dataclasses import replace

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, GREY, LAMP, LAMP_RADIANCE, PLATE, PROBE_POINT, Square
from ..shared.estimators import ESTIMATORS

SEEDS = range(1, 9)
RUN_ROUNDS = 131072
GRIDS = (128, 256)
COARSE_GRIDS = (2, 4)
"""In f32 the fine grids cannot be told apart, so a GPU also sums these over the large lamp."""
SAMPLE_SEED, SAMPLE_ROUNDS = 42, 4096
IMAGE_SIDE, IMAGE_ROUNDS, IMAGE_SEED, IMAGE_GRID = 96, 256, 20260920, 32
GPU_WORDS = ge.RandomWords(seed=22, count=4 * len(SEEDS) * RUN_ROUNDS)
EDGE_BAND = 2e-3
"""Within this of the lamp's edge, WGSL's sine and cosine may turn a hit into a miss."""

LAMPS = {"mean": BOX, "large_lamp": BOX | {LAMP: replace(BOX[LAMP], half_side=0.9)}}
"""The scenes in which the estimators' means are checked, by the name of the check."""
CLOSED_FORMS = {
    trial: GREY * LAMP_RADIANCE * scene[LAMP].form_factor(PROBE_POINT)
    for trial, scene in LAMPS.items()
}

ONLY_A_PLATE = {PLATE: Square(1, 0, -1)}
SEGMENT_LENGTHS = np.array([0.5, 1.5])
"""Straight up from the probe: one target in front of that plate and one past it."""
SHADOW_SCENES = {
    "plain": BOX,
    "behind": BOX | {PLATE: Square(1, 0.995, -1, 0.5)},
    "blocked": BOX | ONLY_A_PLATE,
    "flipped": BOX | {LAMP: replace(BOX[LAMP], facing=1)},
}

Trial = tuple[str, str]
"""What is tried, and with which estimator."""
SEGMENT: Trial = ("segment", "")
ALL_TRIALS = [
    *((kind, estimator) for kind in (*LAMPS, "shadows") for estimator in ESTIMATORS),
    SEGMENT,
]


def key(*parts: str) -> str:
    """The name under which a trial's result is saved."""
    return "/".join(filter(None, parts))


def shadow_counts(samples: ge.Array) -> ge.Array:
    """Per scene of `SHADOW_SCENES`: samples that are not 0, and that differ from the plain ones."""
    return np.asarray(np.count_nonzero(np.stack([samples, samples != samples[0]]), axis=2)).T
