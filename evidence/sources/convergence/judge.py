"""Judges the float64 measurements, and a GPU's. Every error is computed here, in float64."""

from collections.abc import Mapping
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import radiance
from ..shared.box_faces import Faces
from ..shared.box_gpu import estimates_of, faces_of, only_first_channel, probe_means
from ..shared.box_twin import same_pixels
from ..shared.colour import radiance_codes
from ..shared.estimators import ESTIMATORS
from ..shared.runs import standard_error
from . import checks
from .checks import Errors
from .paths import path_mean
from .plots import pictures, rate_plot
from .scene import GROUPS, LAYERS, PATH_RUNS, ROUNDS, Group

PUBLISHED_PIXELS = (32, 110, 239, 899, 924, 975)


def judge_reference(reference: ge.Reference) -> ge.Findings:
    faces = reference["faces"]
    expected = radiance(faces, reference["integral"])
    images = dict(zip(GROUPS, radiance(faces, reference["estimates"]), strict=True))
    groups = {group: Errors.of(runs, expected) for group, runs in images.items()}
    run_mses = np.array([errors.run_mses for errors in groups.values()])
    grid_gap = checks.grid_mse(reference)
    paths = {name: reference[f"paths/{name}"] for name in PATH_RUNS}

    def layers(fault: str) -> dict[str, float]:
        return dict(zip(LAYERS, reference[f"layers/{fault or 'sound'}"], strict=True))

    reason = "the reference's own error must be small, and under 1% of the least noisy run's"
    yield ge.at_most("reference_fine", grid_gap, min(1e-12, run_mses.min() / 100), reason)
    reason = "the saved pixels must give the MSEs found at rendering, up to rounding"
    yield ge.close("recomputed", run_mses / reference["run_mses"], 1, 1e-10, reason)
    yield from checks.error_findings(reference, groups)
    yield from checks.path_findings(paths, cut_short=paths["depth_2"])
    yield from checks.layer_findings(layers, float(reference["probe_integral"]), (1e-12, 1e-9))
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
    yield ge.Figure("path_depth_2_closed_form", checks.ONE_BOUNCE_ANSWER)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    faces, grid = Faces(reference, run["grid"]["faces"]), run["grid"]["radiance"][..., :3]
    expected, face_checks = faces.true_radiance(), [faces.check()]
    reason = "1e-7 + 5e-5 of the value: f32 hit points, and sums that pass 93 additions"
    yield ge.close_image(
        "reference_image", grid, expected, 1e-7 + ge.relative(5e-5), reason, display=radiance_codes
    )
    image_mse = checks.mse(grid - expected)

    groups = {}
    for estimator, rounds in GROUPS:
        saved_as = f"{estimator}/{rounds}"
        faces = Faces(reference, faces_of(run["images"], saved_as))
        face_checks.append(faces.check())
        images = faces.radiance_of(estimates_of(run["images"], saved_as))
        groups[estimator, rounds] = Errors.of(images, faces.true_radiance())
    yield ge.all_of("faces", face_checks)
    yield from (same_pixels(reference, run["images"], e, f"{e}/{ROUNDS[-1]}") for e in ESTIMATORS)
    yield checks.same_paths(run["paths"]["lanes"], reference["twin/lanes"])
    yield from checks.error_findings(reference, groups)

    paths = {name: _path_means(run["paths"], name) for name in PATH_RUNS}
    endless = [run["paths"][name][..., 3].sum() for name in PATH_RUNS]
    yield ge.equal("paths_end", endless, 0, "a path cut at 4096 hits would bias the mean unseen")
    yield from checks.path_findings(
        paths, cut_short=_path_means(run["depth_2_as_full"], "unlimited")
    )
    yield checks.same_sampling(run["layers"]["sampling"], reference["twin/sampling"])
    yield only_first_channel("spare_sums", run["layers"]["sampling"])
    probe = float(reference["probe_integral"])
    yield from checks.layer_findings(partial(_layers, run), probe, (1e-5, 1e-5))

    ratios = [
        errors.mean_mse / checks.expected_mse(reference, *group) for group, errors in groups.items()
    ]
    mean_mses = {f"{name}_{rounds}": errors.mean_mse for (name, rounds), errors in groups.items()}
    yield ge.Figure("gpu_mean_mse", mean_mses)
    yield ge.Figure("gpu_reference_mse", image_mse)
    yield ge.Figure("gpu_path_means", {name: means.mean(axis=0) for name, means in paths.items()})
    yield ge.Answer(
        f"{answer(reference, groups, paths['depth_2'])} The shader's errors are"
        f" {min(ratios):.2f} to {max(ratios):.2f} times what noise alone predicts."
    )


def _path_means(case: ge.CaseResult, name: str) -> ge.Array:
    return np.asarray(case[name][..., :3].sum(axis=1, dtype=np.float64) / PATH_RUNS[name].paths)


def _layers(run: ge.Run, fault: str) -> dict[str, float]:
    case = run[fault or "layers"]
    values: dict[str, float] = {}
    in_the_box = fault == "double_count"
    if not in_the_box:
        values.update(zip(LAYERS[:3], case["answers"].tolist(), strict=True))
    if in_the_box or not fault:
        values["sampling"] = float(probe_means(case["sampling"], runs=1)[0])
    return values


def answer(reference: ge.Reference, groups: Mapping[Group, Errors], depth_2: ge.Array) -> str:
    first, last = (groups["light", rounds].mean_mse for rounds in (ROUNDS[0], ROUNDS[-1]))
    return (
        f"Noise: with {ROUNDS[-1] // ROUNDS[0]} times the rounds, light sampling's squared error"
        f" falls {first / last:.1f} times, to {last:.1e}. The reference: its two grids differ by"
        f" only {checks.grid_mse(reference):.1e}. A bug: paths cut at depth 2 stay"
        f" {checks.FULL_ANSWER[0] - depth_2[:, 0].mean():.2f} too dark in red, however many"
        " are traced."
    )
