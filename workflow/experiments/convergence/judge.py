"""Judges a GPU's measurements. Every error is computed here, in float64."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import faces_agree, truth_for
from ..shared.box_gpu import probe_means, rendered
from ..shared.colour import radiance_codes
from .answer import answer
from .images import GROUPS, Errors, error_findings, expected_mse, mse
from .layers import FAULTS, LAYERS, layer_findings
from .path_checks import PATH_RUNS, path_findings


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    grid_faces, grid = run["grid"]["faces"], run["grid"]["radiance"][..., :3]
    expected_faces, expected = truth_for(reference, grid_faces)
    face_checks = [faces_agree(grid_faces, expected_faces)]
    reason = "1e-7 + 5e-5 of the value: f32 hit points, and sums that pass 93 additions"
    yield ge.close_image(
        "reference_image", grid, expected, 1e-7 + 5e-5 * expected, reason, display=radiance_codes
    )
    grid_mse = mse(grid - expected)

    groups = {}
    for estimator, rounds in GROUPS:
        faces, images = rendered(run["images"], f"{estimator}/{rounds}")
        expected_faces, expected = truth_for(reference, faces)
        face_checks.append(faces_agree(faces, expected_faces))
        groups[estimator, rounds] = Errors.of(images, expected)
    yield ge.all_of("faces", face_checks)
    yield from error_findings(reference, groups)

    paths = {name: _path_means(run["paths"], name) for name in PATH_RUNS}
    endless = [run["paths"][name][..., 3].sum() for name in PATH_RUNS]
    yield ge.equal("paths_end", endless, 0, "a path cut at 4096 hits would bias the mean unseen")
    yield from path_findings(paths, cut_short=_path_means(run["depth_2_as_full"], "unlimited"))
    probe = float(reference["probe_integral"])
    yield from layer_findings(partial(_layers, run), probe, (1e-5, 1e-5))

    ratios = [errors.mean_mse / expected_mse(reference, *group) for group, errors in groups.items()]
    mean_mses = {f"{name}_{rounds}": errors.mean_mse for (name, rounds), errors in groups.items()}
    yield ge.Figure("gpu_mean_mse", mean_mses)
    yield ge.Figure("gpu_reference_mse", grid_mse)
    yield ge.Figure("gpu_path_means", {name: means.mean(axis=0) for name, means in paths.items()})
    yield ge.Answer(
        f"{answer(reference, groups, paths['depth_2'])} This adapter's errors are"
        f" {min(ratios):.2f} to {max(ratios):.2f} times what noise alone predicts."
    )


def _path_means(case: ge.CaseResult, name: str) -> ge.Array:
    return np.asarray(case[name][..., :3].sum(axis=1, dtype=np.float64) / PATH_RUNS[name].paths)


def _layers(run: ge.Run, fault: str) -> dict[str, float]:
    case = run[fault or "layers"]
    values: dict[str, float] = {}
    in_the_box = fault and FAULTS[fault].layer == "sampling"
    if not in_the_box:
        values.update(zip(LAYERS[:3], case["answers"].tolist(), strict=True))
    if in_the_box or not fault:
        values["sampling"] = float(probe_means(case["sampling"], runs=1)[0])
    return values
