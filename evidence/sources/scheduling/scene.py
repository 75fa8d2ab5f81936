"""The schedulers, and the scenes and sizes that they run."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import isqrt
from typing import Literal

import numpy as np

import gpu_evidence.api as ge

from ..shared import mirrors
from ..shared.checksum import scramble

SCHEDULERS = ("tuned_queue", "article_queue", "scan", "megakernel", "refill")
LOSSLESS = "lossless_queue"
"""The tuned queue with all of its state in f32; run on the largest mirror scene only."""

LAST_RAYS = 4
_SAMPLED_RAYS = 4096
_ONE = 1 << 11


@dataclass(frozen=True)
class Workload:
    """`survival` is the chance to survive a bounce and `work` its rounds of arithmetic."""

    scene: Literal["mirrors", "synthetic"]
    rays: int
    bounces: int = 2
    survival: float = 0.5
    work: int = 0

    def __post_init__(self) -> None:
        if not (1 <= self.rays <= 1 << 26 and 1 <= self.bounces < 64 and 0 <= self.survival <= 1):
            raise ValueError(f"{self} needs 1 to 2^26 rays, 1 to 63 bounces and a probability")
        if self.work < 0 or self.work % 16:
            raise ValueError(f"work comes in steps of 16 rounds, not as {self.work}")

    @property
    def name(self) -> str:
        if self.scene == "mirrors":
            return f"mirrors={self.rays}"
        return f"bounces={self.bounces},survival={self.survival:g},work={self.work}"

    @property
    def width(self) -> int:
        return isqrt(self.rays - 1) + 1

    @property
    def threshold(self) -> int:
        return round(self.survival * (1 << 24))

    @property
    def sample_step(self) -> int:
        """Odd, so that the sample reaches every lane and every column."""
        return self.rays // _SAMPLED_RAYS | 1

    def results(self, ids: ge.Array) -> ge.Array:
        """(r, g, b, bounces survived) of the rays with these uint32 ids."""
        return mirrors.trace(ids, self.width) if self.scene == "mirrors" else _synthetic(self, ids)


ARTICLE = Workload("mirrors", 16381)
RAGGED = Workload("synthetic", 2_003, bounces=5, survival=0.7, work=16)
MIRRORS: Mapping[ge.Scale, list[Workload]] = {
    "quick": [Workload("mirrors", 1 << power) for power in (10, 12)],
    "full": [Workload("mirrors", 1 << power) for power in range(14, 25, 2)],
}
SWEEP: Mapping[ge.Scale, list[Workload]] = {
    "quick": [Workload("synthetic", 1 << 10, *p) for p in product([4], [0.5], [0, 256])],
    "full": [
        Workload("synthetic", 1 << 22, *point)
        for point in product([2, 4, 16], [0.1, 0.5, 0.9], [0, 64, 256, 1024])
    ],
}


def _synthetic(workload: Workload, ids: ge.Array) -> ge.Array:
    """scene_synthetic.wgsl in fixed point. `ray` is origin, direction and throughput."""
    start = (scramble(ids) >> 21)[:, None] * np.array([1, 2, 3], np.uint32)
    ray = np.stack([start, start + _ONE // 4, start + _ONE // 2]) % _ONE
    survived, alive = np.zeros(len(ids)), np.arange(len(ids))
    for depth in range(workload.bounces):
        origin, direction, throughput = ray[:, alive]
        chance = scramble(ids[alive] * 64 + depth + 1)
        word = chance ^ origin[:, 0]
        for _ in range(workload.work):
            word = (word ^ (word >> 15)) * np.uint32(0x2C1B3C6D)
        turned = (np.roll(origin, -1, axis=1) + (word >> 21)[:, None]) % _ONE
        ray[:, alive] = direction, throughput, turned
        alive = alive[chance >> 8 < workload.threshold]
        survived[alive] += 1
    return np.column_stack([ray.sum(axis=0) % _ONE / _ONE, survived])
