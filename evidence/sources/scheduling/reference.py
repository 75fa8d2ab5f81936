"""The workloads' results on the CPU."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.checksum import checksum, scramble
from .scene import ARTICLE, LAST_RAYS, MIRRORS, RAGGED, SWEEP


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    """The article's image, and of every workload a sample's checksum and the last results."""
    arrays = {"article": ARTICLE.results(np.arange(ARTICLE.rays, dtype=np.uint32))}
    for workload in (ARTICLE, RAGGED, *MIRRORS[scale], *SWEEP[scale]):
        ids = np.arange(0, workload.rays, workload.sample_step, dtype=np.uint32)
        arrays[workload.name] = results_checksum(ids, workload.results(ids))
        last = np.arange(workload.rays - LAST_RAYS, workload.rays, dtype=np.uint32)
        arrays[f"{workload.name},last"] = workload.results(last)
    return arrays


def results_checksum(ids: ge.Array, results: ge.Array) -> ge.Array:
    """As audit.wgsl computes it."""
    words = ids
    for component in np.rint(results * 2**18).astype(np.uint32).T:
        words = scramble(words) ^ component
    return checksum(words)
