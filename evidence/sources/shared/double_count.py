"""A planted bug: multiple importance sampling with both weights set to 1."""

import numpy as np

import gpu_evidence.api as ge

from .estimators import DirectLight

DOUBLE_COUNT_BUG = "mis gives both of its samples the weight 1"
DOUBLE_COUNT_PATCH = {"return own * own / (own * own + other * other);": "return 1.0;"}


class DoubleCount(DirectLight):
    def weight(self, own: ge.Array, other: ge.Array) -> ge.Array:
        return np.ones_like(own)
