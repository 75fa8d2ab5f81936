"""Judges the float64 measurements."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, LAMP, PROBE, Square
from ..shared.box_camera import radiance, view
from ..shared.estimators import ESTIMATORS, IN_THE_BOX
from ..shared.lamp_grid import lamp_integral
from ..shared.runs import standard_error
from ..shared.twister import Twister
from .answer import answer
from .checks import findings
from .images import image_findings
from .trials import CLOSED_FORMS, SEEDS, Trial, key

if TYPE_CHECKING:
    import matplotlib.figure


def judge_reference(reference: ge.Reference) -> ge.Findings:
    reason = "the midpoint rule errs by a third of the gap between the two grids, 8.8e-9"
    yield ge.close("reference", reference["grids/mean"][-1], CLOSED_FORMS["mean"], 2e-8, reason)
    yield from findings(
        lambda fault, trial: reference[key(fault, *trial)], partial(_mean_check, reference)
    )
    yield _refusals()
    faces = reference["faces"]
    images, expected = radiance(faces, reference["images"]), radiance(faces, reference["integral"])
    yield from image_findings(reference, images, expected, zoom=3)
    yield from _figures(reference)
    caption = "Each seed's error at the probe. Note the scales."
    yield ge.Plot("runs", caption, partial(_draw_runs, reference))
    yield ge.Answer(answer(reference, {name: reference[key("mean", name)] for name in ESTIMATORS}))


def _mean_check(reference: ge.Reference, trial: Trial, runs: ge.Array) -> ge.Check:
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


def _draw_runs(reference: ge.Reference, figure: "matplotlib.figure.Figure") -> None:
    for axes, estimator in zip(figure.subplots(1, 3), ESTIMATORS, strict=True):
        runs = reference[key("mean", estimator)]
        errors, spread = runs - reference["grids/mean"][-1], standard_error(runs)
        axes.axhspan(errors.mean() - spread, errors.mean() + spread, alpha=0.2, label="mean ± SE")
        axes.axhline(0, color="black", linewidth=0.8)
        axes.plot(SEEDS, errors, "o")
        axes.ticklabel_format(axis="y", scilimits=(0, 0))
        axes.set(title=estimator, xlabel="seed")
    figure.axes[0].set_ylabel("estimate minus reference")
    figure.axes[0].legend()
