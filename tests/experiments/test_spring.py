import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.spring.integrators import Spring, explicit, semi_implicit, simulate
from experiments.spring.scene import is_stable

SPRINGS = st.builds(Spring, st.floats(0.1, 10), st.floats(0.1, 10))
STARTS = st.tuples(st.floats(0.1, 2), st.floats(-2, 2))


def test_integrator_bugs_and_wrong_conclusions_are_caught(summaries_of):
    summaries = dict(summaries_of("spring"))
    assert {c["name"]: set(c["rejected_by"]) for c in summaries.pop("reference")["controls"]} == {
        "updated_in_place": {"general_step", "growth_law"},
        "position_first": {"first_step", "general_step", "closed_form", "modified_energy"},
        "hidden_damping": {"general_step", "growth_law"},
        "limit_included": {"stability"},
        "final_energy_alone": {"position_error"},
    }
    assert summaries
    for summary in summaries.values():
        assert {c["name"] for c in summary["controls"]} == {"updated_in_place", "position_first"}
        assert 0 < summary["figures"]["gpu_scaled_errors"][0] < 1e-4


def test_page_steps_the_chosen_method_on_the_gpu(page_of):
    page = page_of("spring")
    assert shown.text(page, "Stability").endswith(
        "220 steps of 0.05 s the energy reached 17.8539 J."
    )
    shown.choose(page, "Method", "semi-implicit")
    shown.slide(page, "Step h (s)", 1)
    assert shown.text(page, "Stability") == (
        "Semi-implicit Euler is bounded only for h < 1 s. "
        "In 11 steps of 1 s the energy reached 2026 J."
    )
    shown.slide(page, "Step h (s)", 0.01)
    assert shown.plotted_points(page, "Position") == [441, 1101]
    assert shown.plotted_points(page, "Energy") == [1101, 1101]


@given(SPRINGS, STARTS, st.floats(0.01, 1))
def test_explicit_energy_grows_by_one_factor_a_step(spring, start, h):
    energy = spring.energy(simulate(explicit, spring, h, 20, start))
    assert energy[1:] / energy[:-1] == pytest.approx(1 + (h * spring.omega) ** 2)


@given(SPRINGS, STARTS, st.floats(0.01, 1.95))
def test_semi_implicit_keeps_its_modified_energy(spring, start, h_omega):
    h = h_omega / spring.omega
    kept = spring.modified_energy(simulate(semi_implicit, spring, h, 50, start), h)
    assert kept == pytest.approx(kept[0])


@pytest.mark.parametrize(("h", "bounded"), [(1, True), (1.9, True), (2, False), (2.1, False)])
def test_a_heavier_mass_is_stable_strictly_below_two_seconds(h, bounded):
    spring = Spring(4, 4)
    largest = np.abs(simulate(semi_implicit, spring, h, 200, (1, 0))).max()
    assert is_stable(spring, h) == bounded == (largest < 10)


def test_every_target_names_the_steps_that_stay_bounded(summaries_of):
    for summary in summaries_of("spring").values():
        assert "h = 0.05 and 0.5 s" in summary["answer"]
