"""Three claims, each with its own evidence: commands accepted, bytes right, picture visible."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.pixels import ONE_CODE, as_rgba, covered_pixels
from .controls import BGRA_AS_RGBA, DRAWING_BUGS, MISSING_COPY_DST
from .scene import CENTRE, REACH, SIZE, VERTICES, row_pitch


def judge_reference(reference: ge.Reference) -> ge.Findings:
    image = reference["image"]
    covered = covered_pixels(image)
    area = (REACH * SIZE) ** 2 / 2
    yield ge.equal("area", covered, area, "the partial pixels along each edge cancel in pairs")
    yield ge.Figure("centre_reference_rgba", image[CENTRE])
    yield ge.Figure("background_rgba", image[0, 0])
    yield ge.Figure("covered_pixels", covered)
    yield ge.Figure("vertex_buffer_bytes", VERTICES.nbytes)
    for width in (512, 500):
        yield ge.Figure(f"row_pitch_width_{width}", row_pitch(width))
    yield ge.Picture("reference", "The triangle, computed in float64", lambda: image)
    centre = tuple(image[CENTRE].tolist())
    yield ge.Answer(f"A correct draw covers {covered:,} pixels, with {centre} at the centre.")


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    expected = reference["image"]
    formats = {"rgba": "rgba", "bgra": "bgra", "recovered": "rgba", "canvas": run.canvas_format}
    images = {name: as_rgba(run[name]["image"], order) for name, order in formats.items()}
    for name, image in images.items():
        yield from ge.under(name, _draw_checks(run[name], image, expected))
    yield from ge.under(
        "padded_rows", _image_checks(run["padded_rows"]["image"], reference["narrow"])
    )
    after_error = run["missing_copy_dst"]["image"]
    yield from ge.under("after_error", _image_checks(after_error, expected))
    loss = run["recovered"].events["loss"]
    yield ge.equal("recovered/reason", loss, "destroyed", "WebGPU's reason after destroy()")
    if run.backend == "chrome":
        yield from ge.under("screenshot", _image_checks(run["canvas"]["screenshot"], expected))

    yield from _controls(run, expected)

    gap = _code_gap(images["rgba"], expected)
    yield ge.Figure("centre_gpu_rgba", images["canvas"][CENTRE])
    yield ge.Figure("largest_code_difference", gap)
    yield ge.Figure("preferred_canvas_format", run.canvas_format)
    yield ge.Figure("missing_copy_dst_error", run["missing_copy_dst"].events["error"])
    yield ge.Figure("device_lost_reason", loss)
    seen = "Only a browser can show that it is visible."
    if run.backend == "chrome":
        shown = _code_gap(run["canvas"]["screenshot"], expected)
        seen = f"In a screenshot of the page, none is off by more than {shown}."
    yield ge.Answer(
        f"The draw was {'refused' if run['rgba'].errors else 'accepted'}. Read back, it covers "
        f"{covered_pixels(images['rgba']):,} pixels, and no 8-bit value is off the reference by "
        f"more than {gap}. {seen}"
    )


def _code_gap(image: ge.Array, expected: ge.Array) -> int:
    return int(np.abs(image.astype(np.int16) - expected).max())


def _image_checks(image: ge.Array, expected: ge.Array) -> Iterator[ge.Check]:
    yield ge.close_image("image", image, expected, 1, ONE_CODE)
    yield ge.equal(
        "coverage",
        covered_pixels(image),
        covered_pixels(expected),
        "the vertices need no snapping and no pixel centre lies on an edge",
    )


def _draw_checks(case: ge.CaseResult, image: ge.Array, expected: ge.Array) -> Iterator[ge.Check]:
    yield ge.close("centre", image[CENTRE], expected[CENTRE], 1, ONE_CODE)
    yield ge.equal("background", image[0, 0], expected[0, 0], "the clear colour is exact")
    raised = [case.events.get("error", "none"), *(error.kind for error in case.errors)]
    yield ge.equal("accepted", raised, "none", "no validation error and no lost device")
    yield from _image_checks(image, expected)


def _controls(run: ge.Run, expected: ge.Array) -> Iterator[ge.Control]:
    for bug in (*DRAWING_BUGS, BGRA_AS_RGBA):
        case = run["bgra" if bug is BGRA_AS_RGBA else bug.name]
        seen = ge.close("centre seen", case["image"][CENTRE][:3], bug.symptom, 1, ONE_CODE)
        yield bug.control(_draw_checks(case, case["image"], expected), signature=seen)
    refused = run["missing_copy_dst"]
    reason = "errors are matched by class, since their wording differs between implementations"
    yield MISSING_COPY_DST.control(
        _draw_checks(refused, refused["image"], expected),
        signature=ge.equal("class", refused.events["error"], "GPUValidationError", reason),
    )
