"""Judges the float64 measurements, and a GPU's by the same laws and against float64."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import radiance_codes
from ..shared.fresnel import fresnel_conductor, fresnel_dielectric
from ..shared.ggx import ggx_brdf
from ..shared.runs import standard_error
from ..shared.uniforms import uniforms_from_words
from .checks import findings, highlight_check, ray_checks
from .interface import CASES, CRITICAL_ANGLE, EVENT_DRAWS, EVENT_WORDS, UPRIGHT, Scattered
from .metal import ALPHAS, UP, VIEW_DEGREES, sphere_colours
from .plots import pictures
from .scene import COLOUR_ROW, EVENT_BAND, EVENTS_PER_WORKGROUP, FLOAT32, FLOAT64, Limits

ALPHA_IDS = [f"alpha_{round(100 * alpha):03}" for alpha in ALPHAS]


def judge_reference(reference: ge.Reference) -> ge.Findings:
    yield from findings(
        lambda fault, name: reference[f"{fault}/{name}" if fault else name], FLOAT64, _energy_values
    )
    forward, backward = np.moveaxis(reference["swapped"], 2, 0)
    yield ge.close("reciprocal", forward, backward, *FLOAT64.value)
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
        ge.close(one["id"], found[one["id"]], one["value"], *FLOAT64.energy)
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


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    case = run["materials"]
    energy_values = partial(
        ge.close,
        "energy_values",
        expected=reference["energy"],
        tolerance=FLOAT32.energy.limit,
        reason=FLOAT32.energy.reason,
    )
    yield from findings(lambda fault, name: run[fault or "materials"][name], FLOAT32, energy_values)

    brdfs, expected = case["swapped"][..., :3], reference["swapped"]
    reason = "relative 1e-4: D magnifies the f32 error of the half vector by up to 4 / alpha"
    yield ge.close("reciprocal", brdfs[:, :, 0], brdfs[:, :, 1], 1e-4 * expected[:, :, 0], reason)
    yield ge.close("brdf_values", brdfs, expected, ge.relative(1e-4), reason)
    yield from _same_events(reference, case)
    yield from _spheres(reference, case)

    fresnel = Scattered.from_table(case["scattered"] - reference["scattered"]).fresnel[UPRIGHT]
    errors = {"fresnel": abs(fresnel).max()} | {
        part: abs(case[part] - reference[part]).max() for part in ("normalisation", "energy")
    }
    yield ge.Figure("gpu_largest_errors", errors)
    yield ge.Answer(
        f"{answer(case['scattered'], case['energy'], FLOAT32)} The {case['energy'].size} energy"
        f" integrals are within {errors['energy']:.1e} of float64."
    )


def _same_events(reference: ge.Reference, case: ge.CaseResult) -> ge.Findings:
    reason = f"the same numbers in float64; an event may differ only within {EVENT_BAND:g} of F"
    fewest, most = reference["twin/reflection_bounds"]
    yield ge.close(
        "same_counts", case["reflections"], (most + fewest) / 2, (most - fewest) / 2, reason
    )
    uniforms = uniforms_from_words(EVENT_WORDS.values(stop=EVENTS_PER_WORKGROUP))
    margin = Scattered.from_table(reference["scattered"]).fresnel[UPRIGHT, None] - uniforms
    bits = case["first_events"][..., None] & (1 << np.arange(8, dtype=np.uint8))
    reflects = bits.reshape(margin.shape).astype(bool)
    yield ge.holds("same_events", (reflects == (margin > 0)) | (abs(margin) < EVENT_BAND), reason)


def _spheres(reference: ge.Reference, case: ge.CaseResult) -> ge.Findings:
    red, colours = case["red"], sphere_colours(reference["white_spheres"])
    reason = "no pixel centre is within 1e-4 of the outline, far beyond f32 rounding"
    yield ge.equal("coverage", red >= 0, reference["white_spheres"] >= 0, reason)
    reason = "1e-5 + 1e-3 of the value: cosines near the outline and the terminator cancel in f32"
    actual, expected = np.hstack(list(np.maximum(red, 0))), np.hstack(list(colours[..., 0]))
    tolerance = 1e-5 + ge.relative(1e-3)
    yield ge.close_image("spheres", actual, expected, tolerance, reason, display=radiance_codes)
    row = colours[0, COLOUR_ROW]
    yield ge.close("sphere_colours", case["row"][:, :3], row, tolerance, reason)
    yield highlight_check(red)


def answer(scattered: ge.Array, energy: ge.Array, limits: Limits) -> str:
    lawful = all(check.passed for check in ray_checks(Scattered.from_table(scattered), limits))
    smoothest, *_, roughest = 1 - energy[-1, :, 0, 3]
    return (
        f"The glass's directions, reflected shares and weights are {'right' if lawful else 'wrong'}"
        f" to {limits.value.limit:g}. Seen head-on, single-scattering GGX loses {smoothest:.1%} of"
        f" the light at alpha {ALPHAS[0]} and {roughest:.1%} at {ALPHAS[-1]}."
    )
