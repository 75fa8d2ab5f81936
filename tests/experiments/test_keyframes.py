import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

import shown
from experiments.keyframes.track import Track
from experiments.shared.quaternion import about, normalise, pose_error, rotate, slerp

PROBES = "The page's interpolation and the midpoint pixels"
GREEN, BLACK = "0, 255, 0, 255", "0, 0, 0, 255"
POSES = st.integers(0, 1 << 30).map(lambda seed: np.random.default_rng(seed).normal(size=(2, 4)))


def test_host_and_shader_controls_are_caught(summaries_of):
    summaries = dict(summaries_of("keyframes"))
    reference = summaries.pop("reference")
    rejections = {c["name"]: set(c["rejected_by"]) for c in reference["controls"]}
    assert rejections == {
        "no_sign_choice": {"nine_samples", "frames", "seeks"},
        "naive_angle": {"nine_samples", "frames", "seeks"},
        "fixed_step": {"frames", "shared_times"},
        "nlerp": {"nine_samples", "frames", "seeks", "speed"},
        "only_z_negated": {"nine_samples", "end_poses", "frames", "seeks"},
    }
    assert reference["figures"]["four_second_fixed_step_degrees"] == pytest.approx(180)
    assert reference["figures"]["nlerp_speed_120_max_deviation"] == pytest.approx(10.13, abs=0.005)
    assert summaries
    for summary in summaries.values():
        assert {"no_sign_choice", "turned_backwards"} <= {c["name"] for c in summary["controls"]}
        assert summary["figures"]["midpoint_green_pixels"] == 1020
        assert "oblique_axes" in {check["name"] for check in summary["checks"]}
        assert "through 180 degrees and the naive angle through 0." in summary["answer"]


def test_page_interpolates_like_the_reference_and_plays(page_of):
    page = page_of("keyframes")
    shown.press(page, "Probe SLERP")
    error, *pixels = shown.table(page, PROBES).values()
    assert float(error) <= 1e-12
    assert pixels == [GREEN, BLACK]
    shown.press(page, "Probe without the sign choice")
    assert list(shown.table(page, PROBES).values()) == ["2", BLACK, GREEN]

    shown.slide(page, "Time (ms)", 500)
    for method, degrees in (("NLERP", "174.99"), ("SLERP", "175.00"), ("naive", "85.00")):
        shown.choose(page, "Interpolation", method)
        assert shown.text(page, "Angle") == f"{degrees} degrees"
    assert shown.canvas(page, "rod")[48, 135].tolist() == [0, 255, 0]

    shown.press(page, "Play")
    page.wait_for_function("document.querySelector('[type=range]').value !== '500'")
    assert page.inner_text("#said") == "Running…"
    shown.press(page, "Pause")
    assert page.inner_text("#said") == "Paused."
    shown.press(page, "Play")
    shown.slide(page, "Time (ms)", 1500)
    assert page.get_by_role("button", name="Play").is_visible()
    assert shown.text(page, "Angle") == "-85.00 degrees"


@given(POSES, st.floats(0, 1))
def test_slerp_and_rotate_agree_with_scipy(keys, fraction):
    expected = Slerp([0, 1], Rotation.from_quat(keys))(fraction).apply([1.0, 2, 3])
    assert rotate(slerp(*keys, fraction), (1, 2, 3)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("scale", [1e-320, 1e308])
def test_extreme_quaternions_keep_their_pose(scale):
    assert normalise([0, 0, scale, scale]) == pytest.approx(about((0, 0, 1), 90))


def test_track_holds_its_ends_and_interpolates_within_each_span():
    track = Track([-1, 1, 5], about((1, 2, 3), [0, 40, 120]))
    expected = about((1, 2, 3), [0, 0, 20, 40, 60, 120, 120])
    assert pose_error(track.at([-9, -1, 0, 1, 2, 5, 9]), expected).max() < 1e-12


def test_one_key_is_a_constant_pose():
    key = about((0, 1, 0), 30)
    assert Track([2], [key]).at([0, 2, 7]) == pytest.approx(np.array([key] * 3))


def test_an_end_key_of_190_degrees_needs_no_sign_choice():
    keys = about((0, 0, 1), [170, 190])
    assert rotate(Track([0, 2], keys).at(1), (1, 0, 0)) == pytest.approx([-1, 0, 0])
