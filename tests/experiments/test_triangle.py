import numpy as np
import pytest

import shown
from experiments.shared.pixels import covered_pixels
from experiments.triangle.reference import picture
from experiments.triangle.scene import row_pitch

PIXELS = "Pixels read back from the canvas"


def test_each_control_is_rejected_by_the_right_checks(summaries_of):
    runs = {name: s for name, s in summaries_of("triangle").items() if name != "reference"}
    assert runs
    for target, summary in runs.items():
        assert {c["name"]: set(c["rejected_by"]) for c in summary["controls"]} == {
            "missing_copy_dst": {"accepted"},
            "no_srgb": {"centre", "image"},
            "encoded_twice": {"centre", "image"},
            "bgra_as_rgba": {"centre", "image"},
            "colour_at_byte_4": {"centre", "image"},
            "y_negated": {"image"},
            "x_negated": {"image"},
        }
        names = {check["name"] for check in summary["checks"]}
        assert ("screenshot/image" in names) == target.startswith("chrome")
        assert summary["figures"]["device_lost_reason"] == "destroyed"


def test_page_draws_errs_releases_and_recovers(page_of):
    page = page_of("triangle")
    redraw = page.get_by_role("button", name="Redraw and read back")
    shown.press(page, "Provoke a usage error")
    assert "GPUValidationError" in page.inner_text("#said")

    shown.press(page, "Release the device")
    assert "reason: destroyed" in page.inner_text("#said")
    assert redraw.is_disabled()

    page.get_by_label("No adapter (simulated)").check()
    shown.press(page, "Initialise or recover")
    assert "no adapter (simulated)" in page.locator("#status").inner_text()
    assert redraw.is_disabled()

    page.get_by_label("No adapter (simulated)").uncheck()
    shown.press(page, "Initialise or recover")
    shown.press(page, "Redraw and read back")
    pixels = shown.table(page, PIXELS)
    assert pixels["(0, 0)"] == "0, 0, 0, 255"
    centre = [int(code) for code in pixels["(256, 256)"].split(",")]
    assert centre == pytest.approx([187, 137, 137, 255], abs=1)
    assert shown.canvas(page, "triangle")[256, 256] == pytest.approx([187, 137, 137], abs=1)


def test_reference_has_red_on_top_and_green_on_the_left():
    image = picture(512, 512)
    assert covered_pixels(image) == 73728
    assert [np.argmax(image[at][:3]) for at in ((70, 256), (445, 70), (445, 440))] == [0, 1, 2]


@pytest.mark.parametrize(("width", "pitch"), [(1, 256), (64, 256), (65, 512), (500, 2048)])
def test_rows_are_padded_to_256_bytes(width, pitch):
    assert row_pitch(width) == pitch
