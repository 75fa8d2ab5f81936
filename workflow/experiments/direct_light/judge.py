"""Judges a GPU's measurements against closed forms and against float64 twins."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import GREY, LAMP_RADIANCE
from ..shared.box_camera import faces_agree, truth_for
from ..shared.box_gpu import probe_means, rendered
from ..shared.estimators import ESTIMATORS
from .answer import answer
from .checks import findings
from .images import image_findings
from .trials import CLOSED_FORMS, LAMPS, RUN_ROUNDS, SEEDS, Trial, key, shadow_counts

MEAN_ROUNDING = 2e-6
"""Relative. A mean averages rounding out unless it is biased; this allows 17 ULP of bias."""


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    result = partial(_result, run)
    yield from findings(result, partial(_mean_check, reference))
    for name in (key("grids", trial) for trial in LAMPS):
        reason = "relative 5e-5: a term meets up to 285 additions of f32, which can cost 3.4e-5"
        integrals = run["probe"][name][:, 0]
        yield ge.close(name, integrals, reference[name], 5e-5 * reference[name], reason)
    means = {estimator: result("", ("mean", estimator)) for estimator in ESTIMATORS}
    for estimator in ESTIMATORS:
        yield _same_samples(reference, estimator, run["probe"][key("shadows", estimator)][0])
        yield _same_means(reference, estimator, means[estimator])
    yield from _images(reference, run["images"])

    gaps = {name: means[name] - reference[key("twin/means", name)] for name in ESTIMATORS}
    flips = round(abs(gaps["bsdf"]).sum() * RUN_ROUNDS / (GREY * LAMP_RADIANCE))
    largest = max(abs(gaps[name]).max() for name in ("light", "mis")) / CLOSED_FORMS["mean"]
    yield ge.Figure("gpu_probe_means", {name: runs.mean() for name, runs in means.items()})
    yield ge.Figure("gpu_relative_mean_error", largest)
    yield ge.Figure("gpu_net_flipped_hits", flips)
    yield ge.Answer(
        f"{answer(reference, means)} On the same random numbers, f32 moves the means of light"
        f" sampling and MIS by a relative {largest:.1e}."
    )


def _result(run: ge.Run, fault: str, trial: Trial) -> ge.Array:
    saved = run[fault or "probe"][key(*trial)]
    if trial[0] in LAMPS:
        return GREY * probe_means(saved, len(SEEDS))
    return shadow_counts(saved) if trial[0] == "shadows" else saved


def _mean_check(reference: ge.Reference, trial: Trial, runs: ge.Array) -> ge.Check:
    lamp, estimator = trial
    sigma = reference[key("sigma", lamp)][ESTIMATORS.index(estimator)]
    tolerance = 5 * sigma / np.sqrt(runs.size * RUN_ROUNDS) + MEAN_ROUNDING * CLOSED_FORMS[lamp]
    reason = "5 true standard errors (false alarms: 6e-7) plus f32 rounding, about the closed form"
    return ge.close(key(*trial), runs.mean(), CLOSED_FORMS[lamp], tolerance, reason)


def _same_samples(reference: ge.Reference, estimator: str, samples: ge.Array) -> ge.Check:
    twin = reference[key("twin/samples", estimator)]
    clear = np.ones(len(twin), bool)
    if estimator != "light":
        clear = ~reference[key("twin/grazing", estimator)]
    reason = (
        "the same numbers in float64; relative 1e-5 covers some 30 operations of up to 2.5 ULP."
        " BSDF samples within 2e-3 of the lamp's edge are left out"
    )
    name = key("same_samples", estimator)
    return ge.close(name, samples[clear], twin[clear], 1e-5 * twin[clear], reason)


def _same_means(reference: ge.Reference, estimator: str, means: ge.Array) -> ge.Check:
    twin = reference[key("twin/means", estimator)]
    tolerance = MEAN_ROUNDING * twin
    reason = "the same numbers in float64; relative 2e-6 allows 17 ULP of biased rounding"
    if estimator == "bsdf":
        tolerance += reference["twin/grazing_per_run"] * GREY * LAMP_RADIANCE / RUN_ROUNDS
        reason += ", and samples within 2e-3 of the lamp's edge may hit or miss"
    return ge.close(key("same_means", estimator), means, twin, tolerance, reason)


def _images(reference: ge.Reference, case: ge.CaseResult) -> ge.Findings:
    faces, images = map(np.concatenate, zip(*(rendered(case, e) for e in ESTIMATORS), strict=True))
    expected_faces, expected = truth_for(reference, faces)
    yield faces_agree(faces, expected_faces)
    yield from image_findings(reference, images, expected, zoom=1)
