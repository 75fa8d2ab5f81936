"""Judges a GPU's measurements by the same laws, and against float64."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import radiance_codes
from ..shared.word_uniforms import uniforms_from_words
from .answer import answer
from .checks import findings, highlight_check
from .interface import EVENT_WORDS, UPRIGHT, Scattered
from .metal import sphere_colours
from .plan import COLOUR_ROW, EVENTS_PER_WORKGROUP
from .precision import EVENT_BAND, FLOAT32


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
    yield ge.close("brdf_values", brdfs, expected, 1e-4 * expected, reason)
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
    reflects = np.unpackbits(case["first_events"], axis=1, bitorder="little").astype(bool)
    yield ge.holds("same_events", (reflects == (margin > 0)) | (abs(margin) < EVENT_BAND), reason)


def _spheres(reference: ge.Reference, case: ge.CaseResult) -> ge.Findings:
    red, colours = case["red"], sphere_colours(reference["white_spheres"])
    reason = "no pixel centre is within 1e-4 of the outline, far beyond f32 rounding"
    yield ge.equal("coverage", red >= 0, reference["white_spheres"] >= 0, reason)
    reason = "1e-5 + 1e-3 of the value: cosines near the outline and the terminator cancel in f32"
    actual, expected = np.hstack(list(np.maximum(red, 0))), np.hstack(list(colours[..., 0]))
    tolerance = 1e-5 + 1e-3 * expected
    yield ge.close_image("spheres", actual, expected, tolerance, reason, display=radiance_codes)
    row = colours[0, COLOUR_ROW]
    yield ge.close("sphere_colours", case["row"][:, :3], row, 1e-5 + 1e-3 * row, reason)
    yield highlight_check(red)
