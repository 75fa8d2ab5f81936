import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.direct_light.cpu import timed_run
from experiments.direct_light.scene import CLOSED_FORMS, LAMPS
from experiments.shared import estimators
from experiments.shared.box import BOX, CEILING, FLOOR, GREY, LAMP, PROBE, Square, Surfaces
from experiments.shared.box_camera import view
from experiments.shared.estimators import ESTIMATORS, IN_THE_BOX, DirectLight
from experiments.shared.lamp_grid import lamp_integral, round_variances
from experiments.shared.runs import standard_error
from experiments.shared.uniforms import Twister
from mitsuba_box import radiance_below, square

CONTROLS = {
    "double_count",
    "averaged",
    "area_density",
    "two_sided",
    "endless_shadow",
    "no_bsdf_term",
}


def test_every_target_catches_every_control(summaries_of):
    summaries = dict(summaries_of("direct_light"))
    (timed,) = [summaries.pop(name) for name in list(summaries) if name.startswith("cpu-")]
    assert len(summaries) == 4
    for summary in summaries.values():
        assert {control["name"] for control in summary["controls"] if control["caught"]} == CONTROLS
    figures = summaries["reference"]["figures"]
    assert figures["probe_mean_mis"] == pytest.approx(0.11979516616296691, abs=1e-12)
    assert figures["probe_standard_error_bsdf"] == pytest.approx(0.001232494, abs=5e-10)
    assert len(timed["figures"]["timed_rounds_mis"]) == 8


def test_the_page_follows_its_controls(page_of):
    page = page_of("direct_light")

    def floors():
        """The red codes of each estimator's picture in the middle of the floor."""
        pictures = (shown.picture(page, f"Estimator {name}") for name in ESTIMATORS)
        return [picture[88:, 36:60, 0] for picture in pictures]

    bsdf, light, mis = floors()
    assert bsdf.std() > 10 * light.std()
    assert abs(mis - light).max() <= 2
    shown.slide(page, "Lamp half-side", 0.5)
    few_rounds = floors()[0]
    assert floors()[1].min() > light.max()
    shown.slide(page, "Rounds, as a power of 2", 7)
    many_rounds = floors()[0]
    assert many_rounds.std() < few_rounds.std() / 2
    shown.press(page, "Next seed")
    assert (floors()[0] != many_rounds).any()
    assert shown.text(page, "Settings") == "128 rounds a pixel, lamp half-side 0.5, seed 2"


def test_closed_forms():
    assert CLOSED_FORMS["mean"] == pytest.approx(0.1197953126766126, abs=1e-15)
    assert CLOSED_FORMS["large_lamp"] == pytest.approx(5.3321142267, abs=1e-10)


@given(st.floats(0.02, 0.95), st.floats(-0.99, 0.99), st.floats(-0.99, 0.5), st.floats(-0.99, 0.99))
def test_the_lamp_grid_meets_the_closed_form_anywhere(half_side, x, y, z):
    lamp = Square(1, 0.99, -1, half_side)
    at = Surfaces(np.reshape((x, y, z), (3, 1)), PROBE.normals)
    integral = lamp_integral(DirectLight(BOX | {LAMP: lamp}), at, 128)
    assert integral == pytest.approx(40 * lamp.form_factor((x, y, z)), rel=1e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_variance_by_quadrature_is_that_of_the_samples(estimator):
    light = DirectLight(LAMPS["large_lamp"])
    uniforms = Twister(5).uniforms((1, 100_000, estimators.draws_per_round(estimator)))
    expected = round_variances(light, PROBE, 64)[ESTIMATORS.index(estimator), 0]
    assert light.rounds(estimator, PROBE, uniforms).var() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("chunk", [7, 50, 120])
def test_the_chunk_size_does_not_change_which_numbers_a_pixel_gets(monkeypatch, chunk):
    at = view(4).surfaces
    expected = IN_THE_BOX.rounds("mis", at, Twister(3).uniforms((16, 50, 4))).mean(axis=1)
    monkeypatch.setattr(estimators, "CHUNK", chunk)
    assert IN_THE_BOX.mean("mis", at, 50, Twister(3).uniforms) == pytest.approx(expected, rel=1e-13)


def test_floor_and_ceiling_win_on_the_edges():
    floors, walls = view(32).faces, view(32, range(1024)).faces
    assert np.count_nonzero(floors != walls) == 24
    assert set(floors[floors != walls]) == {FLOOR, CEILING}
    assert np.flatnonzero(floors == LAMP).tolist() == [110, 111, 112, 113]


def test_a_timed_run_is_the_seeded_run_of_its_length():
    estimate, rounds, _ = timed_run("mis", 4, budget_ns=2_000_000)
    expected = GREY * IN_THE_BOX.mean("mis", PROBE, rounds, Twister(4).uniforms)[0]
    assert estimate == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("trial", LAMPS)
def test_the_floor_probe_agrees_with_mitsuba(trial):
    lamp = square([0, 0.99, 0], [0, -1, 0], LAMPS[trial][LAMP].half_side, radiance=40)
    runs = radiance_below([0, -0.5, 0], depth=2, samples=65536, lamp=lamp)[:, 0]
    ours = GREY * lamp_integral(DirectLight(LAMPS[trial]), PROBE, 256)[0]
    assert standard_error(runs) < 2e-3 * ours
    # The relative term is for Mitsuba's float32.
    assert runs.mean() == pytest.approx(ours, abs=5 * standard_error(runs) + 1e-5 * ours)
