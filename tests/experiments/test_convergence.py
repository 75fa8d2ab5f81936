import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.convergence import paths
from experiments.convergence.checks import FULL_ANSWER, ONE_BOUNCE_ANSWER, Errors, recombined
from experiments.shared.box_camera import radiance, truth, view
from experiments.shared.box_faces import Faces
from experiments.shared.runs import standard_error
from experiments.shared.uniforms import Twister
from mitsuba_box import radiance_below, square
from shader_bugs import BUGS, assert_page_finds

CONTROLS = {"late_hit", "no_pi", "double_count", "no_curve", "depth_2_as_full", "no_bessel_factor"}


def test_every_target_catches_every_control(summaries_of):
    summaries = summaries_of("convergence")
    assert len(summaries) == 4
    for summary in summaries.values():
        assert {control["name"] for control in summary["controls"] if control["caught"]} == CONTROLS
    figures = summaries["reference"]["figures"]
    assert figures["path_reference_b_red"] == pytest.approx(0.7802482863696377, abs=1e-10)
    assert figures["path_depth_2_closed_form"] == pytest.approx(0.5519151, abs=5e-8)
    constants = {"bsdf": 1.328, "light": 4.743e-5, "mis": 4.742e-5}
    assert figures["mse_times_rounds"] == pytest.approx(constants, rel=1e-3)


def test_the_page_follows_its_controls(page_of):
    page = page_of("convergence")

    def shown_mse(settings):
        return float(re.match(f"{settings}: MSE (\\S+),", shown.text(page, "Squared error"))[1])

    assert shown_mse("bsdf, 16 rounds, seed 1") == pytest.approx(1.328 / 16, rel=0.8)
    shown.choose(page, "Estimator", "light")
    assert shown_mse("light, 16 rounds, seed 1") == pytest.approx(4.743e-5 / 16, rel=0.5)
    shown.slide(page, "Rounds, as a power of 2", 8)
    first = shown_mse("light, 256 rounds, seed 1")
    assert first == pytest.approx(4.743e-5 / 256, rel=0.5)
    shown.press(page, "Next seed")
    assert shown_mse("light, 256 rounds, seed 2") != first
    shown.press(page, "Plot the convergence")
    assert shown.plotted_points(page, "Error against rounds, with lines for pure noise") == [6] * 6


@pytest.mark.parametrize("depth", [None, 2, 3, 6])
@pytest.mark.parametrize("block", [5, 97, 1 << 20])
def test_paths_traced_side_by_side_are_those_traced_in_turn(monkeypatch, depth, block):
    uniforms, start, total = Twister(9).uniforms(4000), np.zeros(1, int), np.zeros(3)
    for _ in range(60):
        radiance, start = paths.trace(uniforms, start, depth)
        total += radiance[0]
    monkeypatch.setattr(paths, "BLOCK", block)
    assert paths.path_mean(9, 60, depth) == pytest.approx(total / 60, rel=1e-13)


def test_a_path_that_does_not_end_is_an_error():
    with pytest.raises(RuntimeError, match="reached 4 hits"):
        paths.trace(Twister(1).uniforms(1000), np.arange(100), None, most_hits=4)


@given(st.integers(2, 12), st.floats(-3, 3), st.integers(0, 1000))
def test_the_identity_holds_for_any_runs_and_any_bias(runs, bias, seed):
    errors = Errors.of(Twister(seed).uniforms((runs, 4, 4, 3)), np.full((4, 4, 3), bias))
    assert recombined(errors) == pytest.approx(errors.mean_mse, rel=1e-12)


def test_the_page_fails_a_black_reference_image(page_of):
    assert_page_finds(page_of("convergence"), BUGS["convergence"][0])


def test_only_an_edge_pixel_may_report_its_other_face():
    reference = truth(32, 4, (924,))
    for wall_pixels in ((), range(1024)):
        reported = view(32, wall_pixels).faces
        faces, expected = Faces(reference, reported), truth(32, 4, wall_pixels)
        image = pytest.approx(radiance(reported, expected["integral"]), abs=1e-15)
        assert faces.check().passed
        assert faces.true_radiance() == image
        assert faces.radiance_of(expected["integral"]) == image
    reported[975] = reported[32]
    assert not Faces(reference, reported).check().passed


@pytest.mark.parametrize(("depth", "answer"), [(2, ONE_BOUNCE_ANSWER), (-1, FULL_ANSWER)])
def test_the_path_answers_agree_with_mitsuba(depth, answer):
    ceiling = square([0, 1, 0], [0, -1, 0], radiance=4)
    runs = radiance_below(list(paths.ORIGIN), depth, samples=262144, ceiling=ceiling)
    assert standard_error(runs).max() < 1e-3
    assert (abs(runs.mean(axis=0) - answer) < 5 * standard_error(runs) + 2e-4).all()
