"""The right answers, from NumPy."""

from functools import cache

import numpy as np

import gpu_evidence.api as ge

from ..shared.checksum import checksum
from .scene import EDGES, LISTED, MANY_TILES, REPEATED, TIGHT, Job, copy_job, timed_jobs

_CHUNK = 1 << 16


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    """For every job: how many items it keeps, and their checksum."""
    timed = timed_jobs(scale)
    jobs = [*EDGES, LISTED, *TIGHT, MANY_TILES, REPEATED[scale][0], *timed, *map(copy_job, timed)]
    return {"listed": np.sort(LISTED.kept())} | {job.name: _expected(job) for job in jobs}


def tally_of(kept: ge.Array) -> ge.Array:
    """Their number and the two words of their checksum."""
    return np.array([len(kept), *checksum(kept)], np.uint32)


def _expected(job: Job) -> ge.Array:
    total = np.zeros(3, np.uint32)
    for start in range(0, job.length, _CHUNK):
        total += _tally_from(start, Job(min(start + _CHUNK, job.length), job.fraction))
    return total


@cache
def _tally_from(start: int, job: Job) -> ge.Array:
    return tally_of(job.kept(start))
