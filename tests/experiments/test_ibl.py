import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shown
from experiments.ibl.reference import grid, project
from experiments.ibl.scene import PROBE, TILTED_SKY
from experiments.ibl.shadow import by_quadrature, closed_form, past_blocker, trace
from experiments.shared.hemisphere import cosine_direction

ERRORS = "Errors of the GPU's picture"
SPHERE = "The sphere, displayed as L / (1 + L)"
UNIT = st.floats(0.001, 0.999)


def test_the_three_errors_are_told_apart(summaries_of):
    summaries = dict(summaries_of("ibl"))
    reference = summaries.pop("reference")
    assert {c["name"] for c in reference["controls"]} == {"equal_weights", "no_blocker"}
    assert reference["figures"]["mse_cpu_ibl_vs_truth"] == pytest.approx(1.755e-4, abs=5e-8)
    assert reference["figures"]["mse_path_vs_truth"] == pytest.approx(1.49e-6, abs=5e-9)
    assert summaries
    for summary in summaries.values():
        assert {"gain_one", "upside_down"} <= {c["name"] for c in summary["controls"]}
        assert summary["figures"]["mse_gpu_ibl_vs_path"] == pytest.approx(1.77293e-4, abs=1e-8)


def test_page_switches_views_and_shows_the_control(page_of):
    page = page_of("ibl")
    shown.press(page, "Shade with a gain of 1")
    error = shown.table(page, ERRORS)["largest difference from the CPU's IBL"]
    assert float(error) == pytest.approx(0.0541585, abs=2e-5)
    shown.press(page, "Shade")
    assert float(shown.table(page, ERRORS)["MSE against the path picture"]) == 1.7729e-4

    views = {}
    for view in ("CPU path picture (stored)", "10 x difference", "GPU IBL"):
        shown.choose(page, "View", view)
        views[view] = shown.picture(page, SPHERE)[..., 0]
    path, difference, ibl = views.values()
    beside_blocker, far_side = (32, 35), (32, 7)
    assert path[beside_blocker] < ibl[beside_blocker] - 5
    assert path[far_side] == pytest.approx(ibl[far_side], abs=1)
    assert difference[beside_blocker] > difference[far_side] + 50


def test_closed_form_at_the_probe():
    assert closed_form(PROBE) == pytest.approx([0.304989513, 0.170703409, 0.061777061], abs=1e-9)


def test_projection_recovers_every_term_of_a_tilted_sky():
    assert project(TILTED_SKY, *grid(64)) == pytest.approx(TILTED_SKY, abs=1e-4)


@settings(max_examples=15)
@given(st.floats(-1, 1), st.floats(-1, 1))
def test_tracing_agrees_with_the_cone_integral_across_the_horizon(x, y):
    normals = np.array([(x, y, 0.5)]) / np.hypot(np.hypot(x, y), 0.5)
    (traced,) = trace(normals, 1 << 15, 1, past_blocker)
    # A sample lies between 0 and 0.43, so the mean's deviation is at most 0.0012.
    assert traced == pytest.approx(by_quadrature(normals), abs=0.006)


@given(UNIT, UNIT, UNIT, UNIT)
def test_cosine_directions_are_unit_vectors_at_the_asked_angle(a, b, u, v):
    normal = cosine_direction((0, 0, -1), a, b)
    direction = cosine_direction(normal, u, v)
    assert [direction @ direction, direction @ normal] == pytest.approx([1, np.sqrt(1 - u)])
