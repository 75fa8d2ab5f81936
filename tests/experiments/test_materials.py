import mitsuba as mi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.materials.checks import ray_checks
from experiments.materials.interface import CASES, Glass, Scattered, rays
from experiments.materials.metal import ALPHAS, ETA, UP, K, direction, sphere_colours, white_spheres
from experiments.materials.scene import FLOAT32
from experiments.shared.colour import radiance_codes
from experiments.shared.fresnel import fresnel_conductor, fresnel_dielectric, refracted
from experiments.shared.ggx import ggx_brdf, ggx_distribution, ggx_lambda

CONTROLS = {
    "swapped_indices",
    "flipped_tangent",
    "fresnel_twice",
    "no_index_ratio",
    "unprojected",
    "separable_masking",
    "rescaled_energy",
}
cosines, indices = st.floats(0.01, 1), st.floats(0.3, 3)
directions = st.builds(direction, cosines, st.floats(0, 2 * np.pi))


@pytest.fixture(autouse=True)
def _mitsuba_variant():
    mi.set_variant("scalar_rgb")


def test_every_target_catches_every_control(summaries_of):
    summaries = summaries_of("materials")
    assert len(summaries) == 4
    for summary in summaries.values():
        assert {control["name"] for control in summary["controls"] if control["caught"]} == CONTROLS
    figures = summaries["reference"]["figures"]
    assert figures["reflect_count_enter_0_seed_1"] == 2654
    assert figures["sphere_pixels"] == 12892
    assert figures["sphere_peaks_red"] == pytest.approx([14.172, 2.602, 0.646], abs=5e-4)


def test_the_page_follows_its_controls(page_of):
    page = page_of("materials")
    assert "2.602" in shown.text(page, "Highlight")
    assert shown.text(page, "Fresnel term") == "F = 0.0415"
    shown.slide(page, "Alpha", 0.7)
    assert "0.646" in shown.text(page, "Highlight")
    expected = radiance_codes(sphere_colours(white_spheres()[-1]))
    assert abs(shown.picture(page, "Conductor") - expected).max() <= 1
    shown.choose(page, "Direction", "glass into air")
    assert shown.text(page, "Fresnel term") == "F = 0.0552"
    assert len(shown.plotted_points(page, "Rays at the interface")) == 4
    shown.slide(page, "Angle in degrees", 42)
    assert shown.text(page, "Fresnel term") == "F = 1.0000, total reflection"
    assert len(shown.plotted_points(page, "Rays at the interface")) == 3


@given(directions, indices, indices)
def test_a_refracted_ray_retraces_its_way_with_the_same_fresnel_term(incident, eta_i, eta_t):
    onward = refracted(incident, UP, eta_i, eta_t)
    share = fresnel_dielectric(incident[2], eta_i, eta_t)
    if onward.any():
        assert refracted(onward, -UP, eta_t, eta_i) == pytest.approx(incident, abs=1e-9)
        assert fresnel_dielectric(-onward[2], eta_t, eta_i) == pytest.approx(share, abs=1e-9)
    else:
        assert share == 1


@given(cosines, indices)
def test_a_conductor_without_absorption_is_a_dielectric(cosine, eta):
    expected = fresnel_dielectric(cosine, 1, eta)
    assert fresnel_conductor(cosine, eta, 0) == pytest.approx(expected, abs=1e-7)


@given(directions, directions, st.floats(0.02, 2))
def test_the_brdf_is_reciprocal_and_dark_below_the_horizon(first, second, alpha):
    assert ggx_brdf(UP, first, second, alpha) == pytest.approx(ggx_brdf(UP, second, first, alpha))
    assert ggx_brdf(UP, -first, second, alpha) == 0


@pytest.mark.parametrize("cosine", [0.05, 0.3, 0.7, 0.8, 1])
def test_fresnel_terms_agree_with_mitsuba(cosine):
    for eta in (1.5, 1 / 1.5):
        theirs, cos_t, *_ = mi.fresnel(cosine, eta)
        assert fresnel_dielectric(cosine, 1, eta) == pytest.approx(theirs, abs=1e-6)
        assert refracted(direction(cosine, 1), UP, 1, eta)[2] == pytest.approx(cos_t, abs=1e-6)
    for eta, k in zip(ETA, K, strict=True):
        theirs = mi.fresnel_conductor(cosine, mi.Complex2f(eta, k))
        assert fresnel_conductor(cosine, eta, k) == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_ggx_agrees_with_mitsuba(alpha):
    theirs = mi.MicrofacetDistribution(mi.MicrofacetType.GGX, alpha)
    for cosine in (0.1, 0.5, 0.9, 0.99, 1):
        vector = direction(cosine, 0.7).tolist()
        assert ggx_distribution(cosine, alpha) == pytest.approx(theirs.eval(vector), rel=1e-5)
        unmasked = theirs.smith_g1(vector, [0, 0, 1])
        assert 1 / (1 + ggx_lambda(cosine, alpha)) == pytest.approx(unmasked, rel=1e-5)


def test_total_reflection_is_held_exactly_in_float32():
    table = Glass().scatter(rays(FLOAT32.critical_step))
    table[CASES["exit_60"], 3] -= 1e-7
    failed = [c.name for c in ray_checks(Scattered.from_table(table), FLOAT32) if not c.passed]
    assert failed == ["fresnel"]
