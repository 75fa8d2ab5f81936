"""The checks that the CPU's and the GPU's trials share."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import enlarged
from ..shared.estimators import ESTIMATORS
from .controls import BUGS
from .scene import ALL_TRIALS, IMAGE_ROUNDS, LAMPS, SHADOW_SCENES, Trial, key

MeanCheck = Callable[[Trial, ge.Array], ge.Check]
"""Judges the means of a trial's eight runs."""
Result = Callable[[str, Trial], ge.Array]
"""A trial's result under the named fault, or under none."""


def findings(result: Result, mean_check: MeanCheck) -> ge.Findings:
    yield from checks({trial: result("", trial) for trial in ALL_TRIALS}, mean_check)
    for bug in BUGS:
        results = {trial: result(bug.name, trial) for trial in bug.options["tried"]}
        reason = "the mean that this bug should give, within its noise and printed digits"
        signature = [
            ge.close(key("faulty", *trial), results[trial].mean(), value, tolerance, reason)
            for trial, (value, tolerance) in (bug.symptom or {}).items()
        ]
        yield bug.control(checks(results, mean_check), signature=signature)


def checks(results: Mapping[Trial, ge.Array], mean_check: MeanCheck) -> Iterator[ge.Check]:
    for (kind, estimator), result in results.items():
        if kind in LAMPS:
            yield mean_check((kind, estimator), result)
        elif kind == "shadows":
            yield from _shadow_checks(estimator, result)
        else:
            reason = "a plate hides the target behind it, and not the one in front of it"
            yield ge.equal("segment", result, np.array([True, False]), reason)


def _shadow_checks(estimator: str, counts: ge.Array) -> Iterator[ge.Check]:
    lit, changed = (dict(zip(SHADOW_SCENES, column, strict=True)) for column in counts.T)
    reason = "without light in the plain scene, the dark scenes would show nothing"
    yield ge.at_least(f"lit/{estimator}", lit["plain"], 1, reason)
    reason = "no sample passes a plate between probe and lamp"
    yield ge.at_most(f"blocked/{estimator}", lit["blocked"], 0, reason)
    yield ge.at_most(f"flipped/{estimator}", lit["flipped"], 0, "the lamp's back is dark")
    reason = "a plate behind the lamp changes no sample"
    yield ge.at_most(f"behind/{estimator}", changed["behind"], 0, reason)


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
