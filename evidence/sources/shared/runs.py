"""Statistics of independent runs, which lie along the first axis."""

import numpy as np

import gpu_evidence.api as ge


def standard_error(runs: ge.Array) -> ge.Array:
    """Of the runs' mean."""
    return np.asarray(np.sqrt(sample_variance(runs) / len(runs)))


def sample_variance(runs: ge.Array) -> ge.Array:
    if len(runs) < 2:
        raise ValueError(f"a variance needs at least 2 runs, not {len(runs)}")
    return np.asarray(runs.var(axis=0, ddof=1))
