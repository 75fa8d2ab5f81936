"""The right answers, from NumPy."""

from collections.abc import Iterator
from functools import cache
from itertools import starmap

import numpy as np

import gpu_evidence.api as ge

from ..shared.checksum import checksum
from . import scene
from .scene import LISTED, Job

_CHUNK = 1 << 16


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    """For every job: how many items it keeps, and their checksum."""
    timed = scene.timed_jobs(scale)
    both_ways = [LISTED, scene.REPEATED[scale][0], *timed]
    unordered = [*scene.EDGES, *scene.TIGHT, scene.MANY_TILES, *map(scene.copy_job, timed)]
    ordered = [*scene.ORDERED, *(job.ordered for job in both_ways)]
    return (
        {"listed": LISTED.kept()}
        | {job.name: _expected(job) for job in [*unordered, *both_ways]}
        | {job.name: _expected_in_order(job) for job in ordered}
    )


def tally_of(kept: ge.Array) -> ge.Array:
    """Their number and the two words of their checksum."""
    return np.array([len(kept), *checksum(kept)], np.uint32)


def tally_in_order(kept: ge.Array, first_place: int = 0) -> ge.Array:
    """The same with each one's place added to it, as audit.wgsl does."""
    return tally_of(kept + np.arange(first_place, first_place + len(kept), dtype=np.uint32))


def _chunks(job: Job) -> Iterator[tuple[int, Job]]:
    """Each start, with a job that ends where that chunk does. Whole arrays would take gigabytes."""
    for start in range(0, job.length, _CHUNK):
        yield start, Job(min(start + _CHUNK, job.length), job.fraction)


def _expected_in_order(job: Job) -> ge.Array:
    """The checksum is that of the items which find room."""
    count, total = 0, np.zeros(3, np.uint32)
    for start, chunk in _chunks(job):
        kept = chunk.kept(start)
        total += tally_in_order(kept[: max(job.room - count, 0)], count)
        count += len(kept)
    return np.array([count, *total[1:]], np.uint32)


def _expected(job: Job) -> ge.Array:
    return sum(starmap(_tally_from, _chunks(job)), np.zeros(3, np.uint32))


@cache
def _tally_from(start: int, job: Job) -> ge.Array:
    return tally_of(job.kept(start))
