"""What is compacted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import gpu_evidence.api as ge

from ..shared.dispatch import MOST_WORKGROUPS

SEED = 6
THREADS, ITEMS_PER_THREAD = 256, 12
TILE = THREADS * ITEMS_PER_THREAD


@dataclass(frozen=True)
class Job:
    """The first `length` random words, of which about `fraction` are kept.

    Without a `capacity` the output has room for all of them. `in_order` chooses ordered.wgsl.
    """

    length: int
    fraction: float = 0.5
    capacity: int | None = None
    threads: int = THREADS
    in_order: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.length < 1 << 30 or not 0 <= self.fraction <= 1:
            raise ValueError(f"{self} needs a length under 2^30 and a fraction from 0 to 1")

    @property
    def name(self) -> str:
        name = f"length={self.length},kept={self.fraction:g}"
        return f"{name},room={self.room},in_order" if self.in_order else name

    @property
    def ordered(self) -> "Job":
        return replace(self, in_order=True)

    @property
    def threshold(self) -> int:
        return round(self.fraction * (1 << 24))

    @property
    def room(self) -> int:
        # WebGPU has no empty bindings.
        return max(self.length, 1) if self.capacity is None else self.capacity

    @property
    def copied_words(self) -> int:
        """A copy of so many words moves as many bytes as this job, to the nearest 16."""
        return 4 * round(self.length * (1 + self.fraction) / 8)

    def kept(self, start: int = 0) -> ge.Array:
        """The kept items among those from `start` on, in order."""
        items = ge.RandomWords(SEED, self.length).values(start)
        return items.compress(items >> 8 < self.threshold)


EDGES = [
    Job(length, fraction)
    for length in (0, 1, THREADS - 1, TILE - 1, TILE, TILE + 1, 10_007)
    for fraction in (0, 0.01, 0.5, 1)
]
LISTED = Job(TILE + 77)
OVERFLOWING = Job(LISTED.length, capacity=17)
TIGHT = [Job(2 * TILE, 1, capacity=2 * TILE - short) for short in (0, 1)]
# Workgroups of one thread pass the limit on their number with a million items, not 200 million.
MANY_TILES = Job((MOST_WORKGROUPS + 100) * ITEMS_PER_THREAD + 5, threads=1)
# Tiles that keep more than seven twelfths do not fit the ordered kernel's stage; here half do.
MIXED = Job(6 * TILE + 5, 7 / 12, in_order=True)
ORDERED = [*(job.ordered for job in [*EDGES, OVERFLOWING, *TIGHT]), MIXED]
# As in ordered.wgsl. Overriding it would cost each backend one more slow compilation.
MOST_TURNS = 64
PAST_ONE_WORKGROUP = Job((MOST_TURNS + 4) * TILE + 5, 7 / 12, in_order=True)
NO_WAITING = {"MOST_LOOKS": 0, "WINDOW": 2}
"""Overrides under which every tile counts all earlier ones itself, two at a time."""

REPEATED: Mapping[ge.Scale, tuple[Job, int]] = {
    "quick": (Job(12_011), 20),
    "full": (Job((1 << 24) + 43), 200),
}
HEADLINE: Mapping[ge.Scale, Job] = {"quick": Job(1 << 13), "full": Job(1 << 26)}
OTHER_TIMED: Mapping[ge.Scale, list[Job]] = {
    "quick": [],
    "full": [
        *(Job(1 << 26, fraction) for fraction in (0.01, 0.1, 0.9, 1)),
        *(Job(length) for length in (100_003, 3_000_017, 20_000_003, 210_000_013)),
    ],
}


def timed_jobs(scale: ge.Scale) -> list[Job]:
    return [HEADLINE[scale], *OTHER_TIMED[scale]]


def copy_job(job: Job) -> Job:
    """The job whose output is that of the copy that `job` is timed against."""
    return Job(job.copied_words, 1)
