"""The planted bugs, and what each should look like."""

from collections.abc import Iterator, Mapping
from functools import partial

import gpu_evidence.api as ge

from .checks import RULE_A, Model, both_rules
from .rasteriser import Frame


def _under_both_rules(*checks: str) -> list[str]:
    return [f"{rule}/{check}" for rule in "AB" for check in checks]


# Wrong UVs leave rule B without a model that fits, so its depth checks may go either way.
BUGS = [
    ge.Bug(
        "depth_always",
        "the depth test always passes",
        options={"compare": "always"},
        rejected_by=_under_both_rules("ids", "uv", "fragment_z", "depth", "colour"),
    ),
    ge.Bug(
        "affine_uv",
        "UVs are interpolated without perspective",
        patch={"@interpolate(perspective)": "@interpolate(linear)"},
        rejected_by=_under_both_rules("uv", "colour"),
        passes=_under_both_rules("ids"),
    ),
    ge.Bug(
        "matrix_by_rows",
        "the matrices are uploaded row by row",
        options={"by_rows": True},
        rejected_by=_under_both_rules("ids"),
    ),
    ge.Bug(
        "uv_at_byte_8",
        "the UV attribute is read at byte 8, not 12",
        options={"uv_offset": 8},
        rejected_by=_under_both_rules("uv", "colour"),
        passes=_under_both_rules("ids"),
    ),
    ge.Bug(
        "no_srgb",
        "the shader leaves out the sRGB encoding",
        patch={"srgb(texel)": "texel"},
        rejected_by=_under_both_rules("colour"),
        passes=_under_both_rules("ids", "background", "uv", "fragment_z", "depth"),
    ),
]


def controls(frames: Mapping[str, Frame], candidates: Mapping[str, Model]) -> Iterator[ge.Control]:
    model = candidates["1/256"]
    samples = model.colour_samples(RULE_A)
    wrong_ids = partial(model.wrong_ids, where=~model.band)
    uv_error = partial(model.uv_error, where=model.interior)
    size = "the size of this bug, to two digits"
    signatures = {
        "depth_always": [
            ge.equal("wrong ids", wrong_ids(frames["depth_always"]), 1372, "the whole overlap"),
            ge.all_of(
                "hidden far to near", both_rules(candidates, frames["depth_always_reversed"])
            ),
        ],
        "affine_uv": [ge.close("UV error", uv_error(frames["affine_uv"]), 0.05, 0.005, size)],
        "matrix_by_rows": [
            ge.at_least("wrong ids", wrong_ids(frames["matrix_by_rows"]), 5000, "most of the scene")
        ],
        "uv_at_byte_8": [ge.close("UV error", uv_error(frames["uv_at_byte_8"]), 0.96, 0.01, size)],
        "no_srgb": [
            ge.equal(
                "wrong colours",
                model.wrong_colours(frames["no_srgb"], samples),
                samples.sum(),
                "every sample is too dark",
            )
        ],
    }
    for bug in BUGS:
        checks = both_rules(candidates, frames[bug.name])
        yield bug.control(checks, signature=signatures[bug.name])
