"""Quadrature error, shader error and the missing shadow, each measured by itself."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import radiance_codes
from ..shared.runs import standard_error
from .controls import EQUAL_WEIGHTS, GAIN_ONE, NO_BLOCKER, UPSIDE_DOWN
from .reference import grid
from .scene import PROBE, SKY, TEST_NORMALS, shade
from .shadow import closed_form, open_sky, trace

_SKIES = {"image": "ibl", "tilted": "tilted_ibl"}
_SHADER_LIMIT = 2e-5
_STANDARD_ERRORS = 4
_STATISTICAL = "4 standard errors of 8 fixed seeds; other seeds would fail 0.5% of the time"
_SIZE_OF_BUG = "the size of this bug, to the digits given"


def judge_reference(reference: ge.Reference) -> ge.Findings:
    unoccluded, occluded = reference["probe/unoccluded"], reference["probe/occluded"]
    truth = reference["probe/closed_form"]
    yield from _quadrature_checks(reference["coefficients"], reference["solid_angles"])
    yield from _probe_checks(unoccluded, occluded, truth)
    reason = "both are exact for a blocker above the horizon, up to float64 rounding"
    yield ge.close("cone_quadrature", reference["probe/quadrature"], truth, 1e-12, reason)
    bad_input: dict[str, Callable[[], object]] = {
        "empty grid": partial(grid, 0),
        "no samples": partial(trace, PROBE[None], 0, 1, open_sky),
        "long normal": partial(trace, 2 * PROBE[None], 1, 1, open_sky),
        "NaN normal": partial(trace, np.nan * PROBE[None], 1, 1, open_sky),
        "blocker below the horizon": partial(closed_form, -PROBE),
    }
    yield ge.refuses("bad_input", bad_input, "none of these has an answer")

    flat = reference["equal_weights/coefficients"]
    yield EQUAL_WEIGHTS.control(
        _quadrature_checks(flat, reference["equal_weights/solid_angles"]),
        signature=ge.close("error", _quadrature_errors(flat)[-1], 0.054, 5e-4, _SIZE_OF_BUG),
    )
    yield NO_BLOCKER.control(
        _probe_checks(unoccluded, unoccluded, truth),
        signature=ge.close("red", unoccluded[:, 0].mean(), 0.3543, 5e-5, _SIZE_OF_BUG),
    )
    yield from _figures(reference)
    yield from _pictures(reference)
    yield ge.Answer(_error_shares(reference))


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    yield from (_shader_check(run["ibl"], name, reference) for name in _SKIES)
    alphas = [run["ibl"][name][..., 3] for name in _SKIES]
    yield ge.equal("opaque", alphas, 1, "the shader writes an alpha of exactly 1")
    image, too_strong = run["ibl"]["image"][..., :3], run["gain_one"]["image"][..., :3]
    error, control_error = (np.abs(i - reference["ibl"]).max() for i in (image, too_strong))
    yield GAIN_ONE.control(
        _shader_check(run["gain_one"], "image", reference),
        signature=ge.at_least("error", control_error, 0.01, "the article's floor for this bug"),
    )
    yield UPSIDE_DOWN.control(_shader_check(run["upside_down"], name, reference) for name in _SKIES)
    yield ge.Figure("gpu_max_error", error)
    yield ge.Figure("gain_one_max_error", control_error)
    yield ge.Figure("mse_gpu_ibl_vs_path", _mse(reference, image, reference["path"]))
    yield ge.Picture("gpu_ibl", "IBL on this adapter", partial(radiance_codes, image))
    yield ge.Answer(f"{_error_shares(reference)} The shader adds at most {error:.1e}.")


def _quadrature_errors(coefficients: ge.Array) -> list[float]:
    """For the coarse and the fine grid."""
    truth = shade(SKY, TEST_NORMALS)
    return [float(np.abs(shade(sky, TEST_NORMALS) - truth).max()) for sky in coefficients]


def _quadrature_checks(coefficients: ge.Array, solid_angles: ge.Array) -> Iterator[ge.Check]:
    coarse, fine = _quadrature_errors(coefficients)
    reason = "the midpoint rule errs by about 0.09 / rows^2 here"
    yield ge.close("solid_angle", solid_angles, 4 * np.pi, 1e-9, "the cells tile the sphere")
    yield ge.at_most("coarse_grid", coarse, 1e-3, reason)
    yield ge.at_most("fine_grid", fine, 5e-5, reason)
    yield ge.holds("finer_is_better", fine < coarse, reason)


def _probe_checks(unoccluded: ge.Array, occluded: ge.Array, truth: ge.Array) -> Iterator[ge.Check]:
    for name, red, expected in (
        ("unoccluded_mean", unoccluded[:, 0], shade(SKY, PROBE)[0]),
        ("occluded_mean", occluded[:, 0], truth[0]),
    ):
        limit = _STANDARD_ERRORS * standard_error(red)
        yield ge.close(name, red.mean(), expected, limit, _STATISTICAL)
    yield ge.holds("shadow_darkens", occluded <= unoccluded, "both use the same directions")


def _shader_check(case: ge.CaseResult, name: str, reference: ge.Reference) -> ge.Check:
    reason = "the article's limit; float32 rounding reaches about 1e-6 at the sphere's rim"
    image, expected = case[name][..., :3], reference[_SKIES[name]]
    return ge.close_image(name, image, expected, _SHADER_LIMIT, reason, display=radiance_codes)


def _mse(reference: ge.Reference, first: ge.Array, second: ge.Array) -> float:
    return float(np.mean((first - second)[reference["shaded"]] ** 2))


def _figures(reference: ge.Reference) -> ge.Findings:
    ibl, path, shadowed = reference["ibl"], reference["path"], reference["shadowed"]
    unoccluded, occluded = reference["probe/unoccluded"][:, 0], reference["probe/occluded"][:, 0]
    coarse, fine = _quadrature_errors(reference["coefficients"])
    figures = {
        "shaded_pixels": reference["shaded"].sum(),
        "solid_angle_sum": reference["solid_angles"][-1],
        "coarse_max_error": coarse,
        "fine_max_error": fine,
        "coefficient_a": reference["coefficients"][-1, 0],
        "coefficient_bz": reference["coefficients"][-1, 3],
        "ibl_pixel_29_5": ibl[5, 29],
        "path_pixel_9_30": path[30, 9],
        "probe_analytic_red": shade(SKY, PROBE)[0],
        "probe_closed_form": reference["probe/closed_form"],
        "probe_seed_1_red": [unoccluded[0], occluded[0]],
        "probe_unoccluded_mean_red": unoccluded.mean(),
        "probe_unoccluded_standard_error": standard_error(unoccluded),
        "probe_occluded_mean_red": occluded.mean(),
        "mse_cpu_ibl_vs_path": _mse(reference, ibl, path),
        "mse_cpu_ibl_vs_truth": _mse(reference, ibl, shadowed),
        "mse_path_vs_truth": _mse(reference, path, shadowed),
    }
    yield from (ge.Figure(name, value) for name, value in figures.items())


def _error_shares(reference: ge.Reference) -> str:
    gap, model = (_mse(reference, reference["ibl"], reference[k]) for k in ("path", "shadowed"))
    return (
        f"IBL differs from the path picture by {gap**0.5:.1e} RMS, and the missing shadow makes up "
        f"{model / gap:.0%} of that squared error. Quadrature errs by "
        f"{_quadrature_errors(reference['coefficients'])[-1]:.1e}."
    )


def _pictures(reference: ge.Reference) -> Iterator[ge.Picture]:
    ibl, path = reference["ibl"], reference["path"]
    for name, caption, image in (
        ("ibl", "IBL, which looks light up by the normal alone", ibl),
        ("path", "Path traced with 2,048 directions a pixel", path),
        ("shadowed", "The shadowed picture without noise", reference["shadowed"]),
        ("difference", "10 times the difference between IBL and path", 10 * np.abs(ibl - path)),
    ):
        yield ge.Picture(name, caption, partial(radiance_codes, image))
