"""Judges the float64 measurements."""

from collections.abc import Mapping

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import radiance
from ..shared.estimators import ESTIMATORS
from ..shared.runs import standard_error
from .answer import answer
from .images import GROUPS, Errors, Group, error_findings, grid_mse
from .layers import LAYERS, layer_findings
from .path_checks import ONE_BOUNCE_ANSWER, PATH_RUNS, path_findings
from .paths import path_mean
from .pictures import pictures, rate_plot

PUBLISHED_PIXELS = (32, 110, 239, 899, 924, 975)


def judge_reference(reference: ge.Reference) -> ge.Findings:
    faces = reference["faces"]
    expected = radiance(faces, reference["integral"])
    images = dict(zip(GROUPS, radiance(faces, reference["estimates"]), strict=True))
    groups = {group: Errors.of(runs, expected) for group, runs in images.items()}
    run_mses = np.array([errors.run_mses for errors in groups.values()])
    grid_gap = grid_mse(reference)
    paths = {name: reference[f"paths/{name}"] for name in PATH_RUNS}

    def layers(fault: str) -> dict[str, float]:
        return dict(zip(LAYERS, reference[f"layers/{fault or 'sound'}"], strict=True))

    reason = "the reference's own error must be small, and under 1% of the least noisy run's"
    yield ge.at_most("reference_fine", grid_gap, min(1e-12, run_mses.min() / 100), reason)
    reason = "the saved pixels must give the MSEs found at rendering, up to rounding"
    yield ge.close("recomputed", run_mses / reference["run_mses"], 1, 1e-10, reason)
    yield from error_findings(reference, groups)
    yield from path_findings(paths, cut_short=paths["depth_2"])
    yield from layer_findings(layers, float(reference["probe_integral"]), (1e-12, 1e-9))
    yield _refusals(expected)

    yield ge.Figure("reference_grid_mse", grid_gap)
    for pixel in PUBLISHED_PIXELS:
        yield ge.Figure(f"reference_pixel_{pixel}", expected.reshape(-1, 3)[pixel])
    yield ge.Figure("smallest_run_mse", run_mses.min())
    constants = dict(zip(ESTIMATORS, reference["mse_times_rounds"], strict=True))
    yield ge.Figure("mse_times_rounds", constants)
    yield from _error_figures(groups)
    yield from _path_figures(paths)
    yield ge.Figure("unit_albedo_probe", reference["probe_integral"])
    yield ge.Figure("unit_albedo_double_count", layers("double_count")["sampling"])
    yield ge.Figure("sphere_hit_distance", layers("")["geometry"])
    yield ge.Figure("lambert_furnace", layers("")["material"])
    yield ge.Figure("srgb_code_of_half", layers("")["output"])
    yield ge.Figure("unencoded_code_of_half", layers("no_curve")["output"])

    yield from pictures(expected, images)
    yield rate_plot(reference, groups)
    yield ge.Answer(answer(reference, groups, paths["depth_2"]))


def _refusals(image: ge.Array) -> ge.Check:
    attempts = {
        "no paths": lambda: path_mean(1, 0),
        "a depth limit before the first bounce": lambda: path_mean(1, 1, depth=1),
        "a negative seed": lambda: path_mean(-1, 1),
        "the variance of one run": lambda: Errors.of(image[None], image),
    }
    return ge.refuses("refusals", attempts, "none of them has a meaningful result")


def _error_figures(groups: Mapping[Group, Errors]) -> ge.Findings:
    for (estimator, rounds), errors in groups.items():
        name = f"{estimator}_{rounds}"
        yield ge.Figure(f"mean_mse_{name}", errors.mean_mse)
        yield ge.Figure(f"mse_standard_error_{name}", standard_error(errors.run_mses))
        yield ge.Figure(f"mean_image_mse_{name}", errors.averaged_mse)
        yield ge.Figure(f"mean_variance_{name}", errors.variance)


def _path_figures(paths: Mapping[str, ge.Array]) -> ge.Findings:
    references, unlimited, depth_2 = (paths[name][:, 0] for name in PATH_RUNS)
    yield ge.Figure("path_reference_a", paths["references"][0])
    yield ge.Figure("path_reference_b_red", references[1])
    yield ge.Figure("path_seed_1_red", unlimited[0])
    yield ge.Figure("path_mean_red", unlimited.mean())
    yield ge.Figure("path_standard_error_red", standard_error(unlimited))
    yield ge.Figure("path_mse_red", np.mean((unlimited - references.mean()) ** 2))
    yield ge.Figure("path_depth_2_seed_1", depth_2[0])
    yield ge.Figure("path_depth_2_mean", depth_2.mean())
    yield ge.Figure("path_depth_2_standard_error", standard_error(depth_2))
    yield ge.Figure("path_depth_2_mse_red", np.mean((depth_2 - references.mean()) ** 2))
    yield ge.Figure("path_depth_2_closed_form", ONE_BOUNCE_ANSWER)
