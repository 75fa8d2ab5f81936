"""The answer to the question, from the CPU's runs or from a GPU's."""

from collections.abc import Mapping

import numpy as np

import gpu_evidence.api as ge

from ..shared.estimators import ESTIMATORS
from .trials import CLOSED_FORMS, RUN_ROUNDS


def answer(reference: ge.Reference, runs: Mapping[str, ge.Array]) -> str:
    """`runs` holds the means of each estimator's runs at the probe."""
    bsdf, light, mis = sigmas = reference["sigma/mean"]
    means = np.array([runs[name] for name in ESTIMATORS])
    gaps = abs(means.mean(axis=1) - CLOSED_FORMS["mean"])
    off = gaps / sigmas * np.sqrt(means.shape[1] * RUN_ROUNDS)
    return (
        f"All three means lie within {off.max():.1f} standard errors of the closed form, but a BSDF"
        f" sample scatters {bsdf / light:,.0f} times as much as a light sample. A round of MIS"
        f" takes both and scatters {mis / light:.2f} times as much."
    )
