"""The CPU rasteriser against the article, and each adapter against the rasteriser."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import quantise
from ..shared.transforms import by_columns
from .checks import DEPTH_SLOPE, RULE_A, RULE_B, UV_SLOPE, Model, best_fit, both_rules
from .controls import BUGS, controls
from .plan import UNCHANGED, first_frame, later_frame
from .rasteriser import Frame, render
from .reference import SUBPIXELS, models, saved_frame
from .scene import SIZE

_LATER_FRAMES = ("reversed", "again", "depth_always_reversed", *(bug.name for bug in BUGS))


def judge_reference(reference: ge.Reference) -> ge.Findings:
    frame, matrices = saved_frame(reference), reference["matrices"]
    model = Model(frame)
    # Both are drawn here: the saved frame's last bits are those of another CPU.
    yield _identical("order", *(render(matrices, SUBPIXELS, order=o) for o in ((2, 1), (1, 2))))
    uv_slope, depth_slope = np.max([_slopes(matrices, object_id) for object_id in (1, 2)], axis=0)
    yield ge.at_most("uv_slope", uv_slope, UV_SLOPE, "rule A's UV limit rests on this bound")
    yield ge.at_most("depth_slope", depth_slope, DEPTH_SLOPE, "rule A's depth limit rests on this")
    bad_input = {
        "behind the camera": partial(render, -matrices, SUBPIXELS),
        "NaN matrix": partial(render, matrices * np.nan, SUBPIXELS),
        "no sub-pixels": partial(render, matrices, 0),
    }
    yield ge.refuses("bad_input", bad_input, "what would need clipping is refused, not drawn wrong")

    interior, samples = int(model.interior.sum()), int(model.colour_samples(RULE_B).sum())
    always = render(matrices, SUBPIXELS, depth_test=False)
    figures = {
        "mvp_object_1": by_columns(matrices[0]).ravel(),
        "mvp_object_2": by_columns(matrices[1]).ravel(),
        "interior_pixels": interior,
        "band_pixels": model.band.sum(),
        "colour_samples": samples,
        "colour_samples_rule_a": model.colour_samples(RULE_A).sum(),
        "texel_border_pixels": interior - samples,
        "reference_uv_depth_34_63": frame.auxiliary[63, 34, :3],
        "reference_rgb_34_63": frame.colour[63, 34, :3],
        "depth_always_changed_ids": np.count_nonzero(always.ids != frame.ids),
        "depth_always_wrong_ids_outside_band": model.wrong_ids(always, ~model.band),
        "depth_always_changed_colour_bytes": _changed_bytes(always, frame)[0],
    }
    yield from (ge.Figure(name, value) for name, value in figures.items())
    yield ge.Picture("colour", "The CPU rasteriser's colour", lambda: frame.colour)
    caption = "u in red, v in green, the object in blue"
    yield ge.Picture("uv", caption, lambda: quantise(np.dstack([frame.uv, frame.ids / 2])))
    yield ge.Picture("depth", "Raw depth", lambda: quantise(frame.depth))
    yield ge.Answer(
        f"The rasteriser fixes object, UV and depth at {interior:,} interior pixels, "
        f"and the colour at {samples:,} of them."
    )


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    candidates = {name: Model(frame) for name, frame in models(reference).items()}
    frame = first_frame(run["forward"])
    frames = {name: later_frame(run[name], frame) for name in _LATER_FRAMES}
    rules = list(both_rules(candidates, frame))
    yield from rules
    yield _identical("order", frames["reversed"], frame)
    yield _identical("after_planted_bugs", frames["again"], frame)
    for name in ("reversed", "again"):
        reason = (
            "the frames are rebuilt from these marks, so a word that did not change must have one"
        )
        yield ge.equal(f"{name}/marks", run[name]["changes"].view(np.uint32), UNCHANGED, reason)
    yield from controls(frames, candidates)

    article, fit = candidates["1/256"], best_fit(candidates, frame)
    fitted, matching_band = candidates[fit], article.band & (frame.ids == article.frame.ids)
    changed = _changed_bytes(frames["depth_always"], frame)
    figures = {
        "reverse_order_changed_bytes": _changed_bytes(frames["reversed"], frame),
        "depth_always_changed_auxiliary_bytes": changed[1],
        "depth_always_changed_depth_bytes": changed[2],
        "interior_max_uv_error": article.uv_error(frame, article.interior),
        "interior_max_depth_error": article.depth_error(frame, article.interior),
        "interior_id_mismatches": article.wrong_ids(frame, article.interior),
        "colour_mismatches": article.wrong_colours(frame, article.colour_samples(RULE_B)),
        "band_max_uv_error": article.uv_error(frame, matching_band),
        "band_max_depth_error": article.depth_error(frame, matching_band),
        "band_id_mismatches": article.wrong_ids(frame, article.band),
        "band_colour_mismatches": article.wrong_colours(frame, article.band),
        "subpixel_model": fit,
        "model_max_uv_error": fitted.uv_error(frame, fitted.interior),
        "model_max_depth_error": fitted.depth_error(frame, fitted.interior),
    }
    yield from (ge.Figure(name, value) for name, value in figures.items())
    caption = "The band in grey, and in red the pixels whose object differs from the reference"
    yield ge.Picture("band", caption, partial(_band_map, article, frame))
    meets = all(check.passed for check in article.checks(frame, RULE_B))
    outcome = "met" if meets else "missed"
    agreement = "agree" if all(check.passed for check in rules) else "disagree"
    placed = "are not snapped" if fit == "unrounded" else f"snap to {fit} of a pixel"
    yield ge.Answer(
        f"Away from edges, CPU and GPU {agreement}: UV is within "
        f"{figures['model_max_uv_error']:.1e} and depth within "
        f"{figures['model_max_depth_error']:.1e} when the CPU's vertices {placed}. The series' "
        f"own limits, which assume 1/256, are {outcome}."
    )


def _changed_bytes(first: Frame, second: Frame) -> list[int]:
    """For colour, auxiliary and depth."""
    pairs = zip(vars(first).values(), vars(second).values(), strict=True)
    return [int(np.count_nonzero(_bytes(a) != _bytes(b))) for a, b in pairs]


def _bytes(array: ge.Array) -> ge.Array:
    return np.frombuffer(array.tobytes(), np.uint8)


def _identical(name: str, frame: Frame, expected: Frame) -> ge.Check:
    reason = "the same fragments are drawn, and the nearer one wins in any order"
    return ge.at_most(name, _changed_bytes(frame, expected), 0, reason)


def _slopes(matrices: ge.Array, object_id: int) -> tuple[float, float]:
    """The largest |dq/dX| + |dq/dY| of UV and of depth, over one quad drawn alone."""
    frame = render(matrices, None, order=(object_id,))
    values = np.where(frame.ids[..., None] > 0, frame.auxiliary[..., :3], np.nan)
    slopes = np.abs(np.diff(values, axis=0))[:, 1:] + np.abs(np.diff(values, axis=1))[1:]
    return float(np.nanmax(slopes[..., :2])), float(np.nanmax(slopes[..., 2]))


def _band_map(model: Model, frame: Frame) -> ge.Array:
    image = np.zeros((SIZE, SIZE, 3), np.uint8)
    image[model.band] = 96
    image[frame.ids != model.frame.ids] = 255, 0, 0
    return image
