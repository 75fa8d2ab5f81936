import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.raster.checks import RULE_A, RULE_B, Model, best_fit
from experiments.raster.rasteriser import cover, render
from experiments.raster.scene import matrices

STATISTICS = "Against the CPU. The band is the pixels near an edge."
HALF_PIXELS = st.integers(-4, 20).map(lambda steps: steps / 2)


def test_controls_fail_both_rules_and_each_adapter_has_its_model(summaries_of):
    summaries = dict(summaries_of("raster"))
    assert summaries.pop("reference")["figures"]["colour_samples_rule_a"] == 5029
    assert summaries
    for target, summary in summaries.items():
        rejections = {c["name"]: set(c["rejected_by"]) for c in summary["controls"]}
        assert rejections.pop("no_srgb") == {"A/colour", "B/colour"}
        assert set(rejections) == {"depth_always", "affine_uv", "matrix_by_rows", "uv_at_byte_8"}
        assert rejections["affine_uv"] == {"A/uv", "A/colour", "B/uv", "B/colour"}
        if "swiftshader" in target:
            assert summary["figures"]["subpixel_model"] == "1/16"
            assert summary["figures"]["interior_max_uv_error"] > RULE_B.uv


def test_page_shows_four_views_and_the_broken_depth_test(page_of):
    page = page_of("raster")
    shown.press(page, "Reverse the order")
    reversed_order = shown.table(page, STATISTICS)
    shown.press(page, "Compare with the CPU")
    assert shown.table(page, STATISTICS) == reversed_order
    assert page.inner_text("#said").endswith("all agree with the CPU.")
    assert reversed_order["wrong objects outside the band"] == "0"
    assert 0 < float(reversed_order["largest UV error"]) < RULE_A.uv
    for caption, codes in {
        "Colour": (152, 188, 120),
        "UV in red and green, object in blue": (65, 128, 128),
        "Raw depth": (204, 204, 204),
        "Band in grey, wrong objects in red": (0, 0, 0),
    }.items():
        assert shown.picture(page, caption)[63, 34] == pytest.approx(codes, abs=1)

    shown.press(page, "Compare with the CPU")
    assert "agree with the CPU. (Once more, in " in page.inner_text("#said")
    shown.press(page, "Break the depth test")
    assert shown.table(page, STATISTICS)["wrong objects outside the band"] == "1372"
    assert "wrong objects outside the band: 1372" in page.inner_text("#said")
    red = (shown.picture(page, "Band in grey, wrong objects in red") == (255, 0, 0)).all(axis=-1)
    assert red.sum() > 1372


@given(HALF_PIXELS, HALF_PIXELS, st.booleans())
def test_a_fan_covers_every_pixel_exactly_once(x, y, clockwise):
    """The hub lies on the half-pixel grid, so edges run through many centres."""
    rim = np.array([(-3.5, -3.5), (11.5, -3.5), (11.5, 11.5), (-3.5, 11.5)])
    hits = np.zeros((8, 8), int)
    for side in range(4):
        corners = np.array([(x, y), rim[side - 1], rim[side]])[:: 1 if clockwise else -1]
        rows, columns, weights = cover(corners, 8)
        hits[rows, columns] += 1
        assert weights @ corners == pytest.approx(np.column_stack([columns, rows]) + 0.5)
    assert (hits == 1).all()


def test_centres_on_top_and_left_edges_are_covered():
    rows, columns, _ = cover(np.array([(0.5, 0.5), (2.5, 0.5), (0.5, 2.5)]), 4)
    assert list(zip(rows, columns, strict=True)) == [(0, 0), (0, 1), (1, 0)]


def test_a_triangle_without_area_covers_nothing():
    assert not cover(np.array([(0.5, 0.5), (1.5, 1.5), (3.5, 3.5)]), 4)[0].size


@pytest.mark.parametrize("subpixels", [16, 32, 64, 256, None])
def test_rule_a_admits_any_grid_of_four_bits_or_more(subpixels):
    frame, article = render(matrices(), subpixels), Model(render(matrices(), 256))
    assert all(check.passed for check in article.checks(frame, RULE_A))


def test_rule_a_rejects_a_coarser_grid_and_the_fit_finds_the_true_one():
    models = {steps: Model(render(matrices(), steps)) for steps in (256, 16, None)}
    assert not all(check.passed for check in models[256].checks(render(matrices(), 2), RULE_A))
    assert [best_fit(models, model.frame) for model in models.values()] == list(models)
