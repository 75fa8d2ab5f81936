"""The three estimators' images: their check and their picture."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import enlarged
from ..shared.estimators import ESTIMATORS
from .trials import IMAGE_ROUNDS


def image_findings(
    reference: ge.Reference, images: ge.Array, expected: ge.Array, zoom: int
) -> ge.Findings:
    errors = np.mean((images - expected) ** 2, axis=(1, 2, 3))
    ratios = errors * IMAGE_ROUNDS / reference["mse_times_rounds"]
    reason = (
        "the squared error over its expected value, which scatters by about 3% between seeds;"
        " 30% is some 10 standard deviations (false alarms below 1e-6)"
    )
    for estimator, ratio in zip(ESTIMATORS, ratios, strict=True):
        yield ge.close(f"image/{estimator}", ratio, 1, 0.3, reason)
    yield ge.Figure("image_mse", dict(zip(ESTIMATORS, errors, strict=True)))
    caption = f"{', '.join(ESTIMATORS)} from left to right, at {IMAGE_ROUNDS} rounds a pixel"
    yield ge.Picture("estimators", caption, lambda: enlarged(np.hstack(list(images)), zoom))
