"""The uniforms that `random.wgsl` makes of given words, for float64 twins of a shader."""

import numpy as np

import gpu_evidence.api as ge


def uniforms_from_words(words: ge.Array) -> ge.Array:
    return np.asarray(((words >> 9) + 0.5) * 2.0**-23)
