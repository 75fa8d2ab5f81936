"""Arguments of large dispatches."""

from functools import cache

import numpy as np

import gpu_evidence.api as ge

MOST_WORKGROUPS = 65535
"""Along one dimension."""


def covering(threads: int, workgroup_size: int) -> tuple[int, int]:
    """Columns and rows of workgroups with at least `threads` threads, and few to spare."""
    groups = -(-threads // workgroup_size)
    rows = -(-groups // MOST_WORKGROUPS)
    return -(-groups // rows), rows


@cache
def uniform_words(*words: int) -> ge.Buffer:
    """A constant uniform buffer of u32."""
    return ge.Buffer(np.array([*words, *[0] * (-len(words) % 4)], np.uint32), "UNIFORM")
