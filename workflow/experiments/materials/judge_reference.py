"""Judges the float64 measurements."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import gpu_evidence.api as ge

from ..shared.fresnel import fresnel_conductor, fresnel_dielectric
from ..shared.ggx import ggx_brdf
from ..shared.runs import standard_error
from .answer import answer
from .checks import findings, highlight_check
from .interface import CASES, CRITICAL_ANGLE, EVENT_DRAWS, Scattered
from .metal import ALPHAS, UP, VIEW_DEGREES, sphere_colours
from .pictures import pictures
from .precision import FLOAT64

ALPHA_IDS = [f"alpha_{round(100 * alpha):03}" for alpha in ALPHAS]


def judge_reference(reference: ge.Reference) -> ge.Findings:
    yield from findings(
        lambda fault, name: reference[f"{fault}/{name}" if fault else name], FLOAT64, _energy_values
    )
    forward, backward = np.moveaxis(reference["swapped"], 2, 0)
    yield ge.close("reciprocal", forward, backward, FLOAT64.value.limit, FLOAT64.value.reason)
    spheres, energy = sphere_colours(reference["white_spheres"]), reference["energy"]
    yield highlight_check(spheres[..., 0])
    yield _refusals()

    scattered = Scattered.from_table(reference["scattered"])
    yield from _interface_figures(scattered, reference["reflections"])
    yield from (ge.Figure(*item) for item in _energy_figures(energy).items())
    yield ge.Figure("energy_grid_gap", energy[1, 0, 0, 3] - energy[0, 0, 0, 3])
    for alpha, integral in zip(ALPHA_IDS, reference["normalisation"], strict=True):
        yield ge.Figure(f"ndf_integral_{alpha}", integral)
    yield ge.Figure("sphere_peaks_red", spheres[..., 0].max(axis=(1, 2)))
    yield ge.Figure("sphere_pixels", np.count_nonzero(reference["white_spheres"][0] >= 0))
    yield from pictures(spheres, scattered, energy[-1])
    yield ge.Answer(answer(reference["scattered"], energy, FLOAT64))


def _energy_figures(energy: ge.Array) -> dict[str, ge.Array]:
    names = (f"energy_{alpha}_view_{view}" for alpha, view in product(ALPHA_IDS, VIEW_DEGREES))
    fine = dict(zip(names, energy[-1].reshape(-1, 4), strict=True))
    return fine | {"energy_alpha_015_view_0_white_coarse": energy[0, 0, 0, 3]}


def _energy_values(energy: ge.Array) -> ge.Check:
    published = json.loads(Path(__file__).with_name("published.json").read_bytes())["figures"]
    found = _energy_figures(energy)
    checks = (
        ge.close(
            one["id"], found[one["id"]], one["value"], FLOAT64.energy.limit, FLOAT64.energy.reason
        )
        for one in published
        if one["id"] in found
    )
    return ge.all_of("energy_values", checks)


def _interface_figures(scattered: Scattered, reflections: ge.Array) -> ge.Findings:
    frequencies = reflections / EVENT_DRAWS
    for case, row in CASES.items():
        yield ge.Figure(f"fresnel_{case}", scattered.fresnel[row])
        yield ge.Figure(f"reflect_frequency_{case}", frequencies[row].mean())
        yield ge.Figure(f"reflect_standard_error_{case}", standard_error(frequencies[row]))
    yield ge.Figure("refracted_exit_30", scattered.refracted[CASES["exit_30"], ::2])
    yield ge.Figure("critical_angle_degrees", np.degrees(CRITICAL_ANGLE))
    yield ge.Figure("reflect_count_enter_0_seed_1", reflections[CASES["enter_0"], 0])
    yield ge.Figure("reflect_frequency_total", frequencies[CASES["exit_42"] :].min())


def _refusals() -> ge.Check:
    attempts = {
        "eta = 0": partial(fresnel_conductor, 1, 0, 1),
        "eta = NaN": partial(fresnel_conductor, 1, np.nan, 1),
        "k < 0": partial(fresnel_conductor, 1, 1, -1),
        "k infinite": partial(fresnel_conductor, 1, 1, np.inf),
        "a cosine of NaN": partial(fresnel_conductor, np.nan, 1, 1),
        "a negative index": partial(fresnel_dielectric, 1, 1, -1.5),
        "a normal on the far side": partial(fresnel_dielectric, -0.5, 1, 1.5),
        "alpha = 0": partial(ggx_brdf, UP, UP, UP, 0),
        "alpha = NaN": partial(ggx_brdf, UP, UP, UP, np.nan),
        "a direction of NaN": partial(ggx_brdf, UP, UP * np.nan, UP, 0.5),
    }
    return ge.refuses("refusals", attempts, "none of them describes a material")
