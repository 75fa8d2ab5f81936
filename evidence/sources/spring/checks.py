"""What theory demands of the states, whether the CPU or the GPU stepped them."""

from collections.abc import Callable, Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.precision import Precision
from ..shared.sections import Arrays
from . import scene
from .integrators import Spring
from .scene import ENERGY, FINE, SPRING, STEPS, run_name

# Stable runs stay within twice their energy, and the others pass a thousand times.
_GROWN = 100 * ENERGY


FLOAT64 = Precision(1e-12, "220 steps of float64 rounding stay below 1e-13")
FLOAT32 = Precision(2e-4, "220 steps of float32 rounding move a state by at most about 5e-5")


def state_errors(states: ge.Array, h: float) -> ge.Array:
    """|x error| and |v error| at each step. Their units differ, so they stay apart."""
    return np.asarray(np.abs(states - scene.exact(scene.times(h))))


def growth_law_error(runs: Arrays, h: float) -> float:
    energy = SPRING.energy(runs[run_name("explicit", h)])
    return float(np.abs(energy / scene.explicit_energy(h) - 1).max())


def drift(states: ge.Array, h: float) -> tuple[float, float]:
    """The modified energy's largest drift: in joules, and as a share of that step's energy."""
    joules = np.abs(SPRING.modified_energy(states, h) - ENERGY)
    return float(joules.max()), float((joules / np.maximum(ENERGY, SPRING.energy(states))).max())


def stays_bounded(states: ge.Array) -> bool:
    return bool(SPRING.energy(states).max() < _GROWN)


def position_check(states: ge.Array, h: float) -> ge.Check:
    reason = f"the closed form's offset at h = {FINE}, plus the phase that it gains"
    errors = state_errors(states, h)[:, 0]
    return ge.at_most("position_error", errors, scene.position_error_bound(FINE), reason)


def theory_checks(
    runs: Arrays, precision: Precision, stable: Callable[[Spring, float], bool] = scene.is_stable
) -> Iterator[ge.Check]:
    limit, reason = precision
    semi = {h: runs[run_name("semi_implicit", h)] for h in STEPS}
    first = [runs[run_name(method, FINE)][1] for method in scene.METHODS]
    yield ge.close("first_step", first, scene.FIRST_STEPS, limit, reason)
    general = [runs[f"{method}_general"][1] for method in scene.METHODS]
    yield ge.close("general_step", general, scene.GENERAL_STEPS, limit, reason)
    yield ge.at_most("growth_law", [growth_law_error(runs, h) for h in STEPS], limit, reason)
    gaps = [np.abs(semi[h] - scene.semi_implicit_states(h)).max() for h in STEPS if h <= 1]
    yield ge.at_most("closed_form", gaps, limit, reason)
    yield ge.at_most("modified_energy", [drift(semi[h], h)[1] for h in STEPS], limit, reason)

    excess = [
        _beyond_bounds(SPRING.energy(semi[h]), h) for h in STEPS if scene.is_stable(SPRING, h)
    ]
    yield ge.at_most("energy_bounds", excess, limit, reason)
    yield ge.equal(
        "stability",
        [stays_bounded(semi[h]) for h in STEPS],
        [stable(SPRING, h) for h in STEPS],
        "runs called stable stay below 100 times their energy, and the others pass it",
    )
    yield position_check(semi[FINE], FINE)


def _beyond_bounds(energy: ge.Array, h: float) -> float:
    low, high = scene.energy_bounds(h)
    return float(max(1 - energy.min() / low, energy.max() / high - 1))
