"""Judges the float64 measurements, and a GPU's against closed forms and float64 twins."""

from collections.abc import Mapping
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, GREY, LAMP, LAMP_RADIANCE, PROBE, Square
from ..shared.box_camera import radiance, view
from ..shared.box_faces import Faces
from ..shared.box_gpu import estimates_of, faces_of, only_first_channel, probe_means
from ..shared.box_twin import same_pixels
from ..shared.estimators import ESTIMATORS, IN_THE_BOX
from ..shared.lamp_grid import lamp_integral
from ..shared.runs import standard_error
from ..shared.uniforms import Twister
from .checks import findings, image_findings
from .plots import draw_runs
from .scene import CLOSED_FORMS, LAMPS, RUN_ROUNDS, SEEDS, Trial, key, shadow_counts

MEAN_ROUNDING = 2e-6
"""Relative. A mean averages rounding out unless it is biased; this allows 17 ULP of bias."""


def judge_reference(reference: ge.Reference) -> ge.Findings:
    reason = "the midpoint rule errs by a third of the gap between the two grids, 8.8e-9"
    yield ge.close("reference", reference["grids/mean"][-1], CLOSED_FORMS["mean"], 2e-8, reason)
    yield from findings(
        lambda fault, trial: reference[key(fault, *trial)], partial(_cpu_mean_check, reference)
    )
    yield _refusals()
    faces = reference["faces"]
    images, expected = radiance(faces, reference["images"]), radiance(faces, reference["integral"])
    yield from image_findings(reference, images, expected, zoom=3)
    yield from _figures(reference)
    caption = "Each seed's error at the probe. Note the scales."
    yield ge.Plot("runs", caption, partial(draw_runs, reference))
    yield ge.Answer(answer(reference, {name: reference[key("mean", name)] for name in ESTIMATORS}))


def _cpu_mean_check(reference: ge.Reference, trial: Trial, runs: ge.Array) -> ge.Check:
    reason = "5 standard errors of 8 runs: by Student's t, 0.16% of seed sets give a false alarm"
    expected = reference[key("grids", trial[0])][-1]
    return ge.close(key(*trial), runs.mean(), expected, 5 * standard_error(runs), reason)


def _refusals() -> ge.Check:
    uniforms = Twister(1).uniforms
    attempts = {
        "an unknown estimator": lambda: IN_THE_BOX.mean("both", PROBE, 1, uniforms),
        "no rounds": lambda: IN_THE_BOX.mean("mis", PROBE, 0, uniforms),
        "an empty grid": lambda: lamp_integral(IN_THE_BOX, PROBE, 0),
        "an empty image": lambda: view(0),
        "a lamp without area": lambda: Square(1, BOX[LAMP].level, -1, 0),
        "a lamp at no finite height": lambda: Square(1, np.nan, -1),
    }
    return ge.refuses("refusals", attempts, "each would give NaN or a silently black image")


def _figures(reference: ge.Reference) -> ge.Findings:
    coarse, fine = reference["grids/mean"]
    yield ge.Figure("probe_reference_grid_128", coarse)
    yield ge.Figure("probe_reference_grid_256", fine)
    yield ge.Figure("probe_reference_grid_gap", coarse - fine)
    yield ge.Figure("probe_closed_form", CLOSED_FORMS["mean"])
    yield ge.Figure("large_lamp_closed_form", CLOSED_FORMS["large_lamp"])
    hit_value = reference["bsdf_values"][-1]
    yield ge.Figure("bsdf_hit_value", hit_value)
    yield ge.Figure("bsdf_hit_probability", fine / hit_value)
    yield ge.Figure("round_sigma", dict(zip(ESTIMATORS, reference["sigma/mean"], strict=True)))
    runs = {name: reference[key("mean", name)] for name in ESTIMATORS}
    for name, means in (runs | {"double_count": reference["double_count/mean/mis"]}).items():
        yield ge.Figure(f"probe_mean_{name}", means.mean())
        yield ge.Figure(f"probe_standard_error_{name}", standard_error(means))
        yield ge.Figure(f"probe_seed_1_{name}", means[0])


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    result = partial(_result, run)
    yield from findings(result, partial(_gpu_mean_check, reference))
    for name in (key("grids", trial) for trial in (*LAMPS, "coarse")):
        reason = "relative 5e-5: a term meets up to 285 additions of f32, which can cost 3.4e-5"
        integrals = run["probe"][name][:, 0]
        yield ge.close(name, integrals, reference[name], ge.relative(5e-5), reason)
    means = {estimator: result("", ("mean", estimator)) for estimator in ESTIMATORS}
    for estimator in ESTIMATORS:
        yield _same_samples(reference, estimator, run["probe"][key("shadows", estimator)][0])
        yield _same_means(reference, estimator, means[estimator])
    yield only_first_channel("spare_sums", run["probe"]["mean/mis"])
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


def _gpu_mean_check(reference: ge.Reference, trial: Trial, runs: ge.Array) -> ge.Check:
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
    return ge.close(name, samples[clear], twin[clear], ge.relative(1e-5), reason)


def _same_means(reference: ge.Reference, estimator: str, means: ge.Array) -> ge.Check:
    twin = reference[key("twin/means", estimator)]
    tolerance = MEAN_ROUNDING * twin
    reason = "the same numbers in float64; relative 2e-6 allows 17 ULP of biased rounding"
    if estimator == "bsdf":
        tolerance += reference["twin/grazing_per_run"] * GREY * LAMP_RADIANCE / RUN_ROUNDS
        reason += ", and samples within 2e-3 of the lamp's edge may hit or miss"
    return ge.close(key("same_means", estimator), means, twin, tolerance, reason)


def _images(reference: ge.Reference, case: ge.CaseResult) -> ge.Findings:
    faces = Faces(reference, np.concatenate([faces_of(case, name) for name in ESTIMATORS]))
    images = faces.radiance_of(np.concatenate([estimates_of(case, name) for name in ESTIMATORS]))
    yield faces.check()
    yield from (same_pixels(reference, case, name, name) for name in ESTIMATORS)
    yield from image_findings(reference, images, faces.true_radiance(), zoom=1)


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
