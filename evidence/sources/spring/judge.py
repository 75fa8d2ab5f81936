"""Theory against float64 for the reference, and against float32 for a run."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.sections import Arrays, section
from . import checks, plots, scene
from .checks import FLOAT32, FLOAT64, drift, state_errors, theory_checks
from .controls import BUGS, FINAL_ENERGY_ALONE, LIMIT_INCLUDED, SHADER_BUGS
from .integrators import Spring, explicit, semi_implicit, simulate
from .plan import runs_of
from .scene import COARSE, ENERGY, FINE, RUNS, SPRING, STEPS, run_name

_WHOLE_NUMBER_STEPS = (0.5, 1)
_FINE_EXPLICIT, _FINE_SEMI = (run_name(method, FINE) for method in scene.METHODS)
_SIZE_OF_BUG = "the size of this bug, to the digits given"


def judge_reference(reference: ge.Reference) -> ge.Findings:
    runs = section(reference, "states")
    yield from theory_checks(runs, FLOAT64)
    yield _refusals()
    for bug in BUGS:
        faulty = section(reference, bug.name)
        yield bug.control(theory_checks(faulty, FLOAT64), signature=_signature(bug.name, faulty))
    yield from _wrong_conclusions(runs)
    yield from _figures(runs)
    caption = "Energy under both methods, beside the constant 2 J of the true motion"
    yield ge.Plot("energy", caption, partial(plots.energy, reference), size=(5, 3.8))
    caption = "Semi-implicit samples over the exact motion"
    yield ge.Plot("position", caption, partial(plots.position, reference), size=(5, 3.8))
    yield ge.Answer(_answer(runs))


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    expected, runs = section(reference, "states"), runs_of(run["euler"])
    yield from _gpu_checks(runs, expected)
    for bug in SHADER_BUGS:
        faulty = runs_of(run[bug.name])
        yield bug.control(_gpu_checks(faulty, expected), signature=_signature(bug.name, faulty))
    x_error, v_error = _scaled_errors(runs, expected).max(axis=0)
    yield ge.Figure("gpu_scaled_errors", [x_error, v_error])
    yield ge.Figure("gpu_h_1_1_modified_drift", drift(runs[run_name("semi_implicit", 1.1)], 1.1)[0])
    yield ge.Answer(f"{_answer(runs)} Float32 moves positions by {x_error:.1e} of the amplitude.")


def _answer(runs: Arrays) -> str:
    grown, coarse = SPRING.energy(runs[_FINE_EXPLICIT]), runs[run_name("semi_implicit", COARSE)]
    bounded = [f"{h:g}" for h in STEPS if checks.stays_bounded(runs[run_name("semi_implicit", h)])]
    return (
        f"Explicit Euler adds energy at every step: {grown[1] / grown[0] - 1:.0%} at h = {FINE} s, "
        f"so {ENERGY:g} J become {grown[-1]:.1f} J. Semi-implicit Euler stays bounded at "
        f"{len(bounded)} of the {len(STEPS)} steps, h = {' and '.join(bounded)} s. At h = {COARSE} "
        f"s it ends on {SPRING.energy(coarse[-1]):g} J, yet "
        f"{state_errors(coarse, COARSE)[-1, 0]:.2f} m from the true position."
    )


def _scaled_errors(runs: Arrays, expected: Arrays) -> ge.Array:
    """|x error| and |v error| over the amplitude, in the runs whose step float32 has to round."""
    names = [name for name, job in RUNS.items() if job.h not in _WHOLE_NUMBER_STEPS]
    actual, wanted = (np.concatenate([side[name] for name in names]) for side in (runs, expected))
    amplitude = np.maximum(1, np.sqrt(SPRING.energy(wanted) / ENERGY))
    return np.asarray(np.abs(actual - wanted) / amplitude[:, None])


def _gpu_checks(runs: Arrays, expected: Arrays) -> Iterator[ge.Check]:
    names = [name for name, job in RUNS.items() if job.h in _WHOLE_NUMBER_STEPS]
    actual, wanted = (np.concatenate([side[name] for name in names]) for side in (runs, expected))
    reason = "at h = 0.5 and 1 every state is a whole number below 2^24"
    yield ge.equal("whole_numbers", actual, wanted, reason)
    x_errors, v_errors = _scaled_errors(runs, expected).T
    yield ge.at_most("positions", x_errors, 1e-4, FLOAT32.reason)
    yield ge.at_most("velocities", v_errors, 1e-4 * SPRING.omega, FLOAT32.reason)
    yield from theory_checks(runs, FLOAT32)


def _signature(bug: str, runs: Arrays) -> ge.Check:
    if bug == "position_first":
        return ge.close("drift", drift(runs[_FINE_SEMI], FINE)[0], 0.21, 0.005, _SIZE_OF_BUG)
    energy = SPRING.energy(runs[_FINE_EXPLICIT])
    return ge.close("looks stable", energy, ENERGY, 0.1 * ENERGY, "the growth is gone")


def _wrong_conclusions(runs: Arrays) -> Iterator[ge.Control]:
    marginal = runs[run_name("semi_implicit", 1)]
    yield LIMIT_INCLUDED.control(
        theory_checks(runs, FLOAT64, stable=lambda spring, h: h * spring.omega <= 2),
        signature=ge.equal("energy", SPRING.energy(marginal[-1]), 2026, _SIZE_OF_BUG),
    )
    coarse = runs[run_name("semi_implicit", COARSE)]
    final_energy = ge.close("final_energy", SPRING.energy(coarse[-1]), ENERGY, *FLOAT64)
    yield FINAL_ENERGY_ALONE.control(
        [final_energy, checks.position_check(coarse, COARSE)],
        signature=ge.close("gap", state_errors(coarse, COARSE)[-1, 0], 1, 1e-3, _SIZE_OF_BUG),
    )


def _refusals() -> ge.Check:
    def start(
        h: float = FINE, steps: int = 1, state: tuple[float, float] = scene.START
    ) -> ge.Array:
        return simulate(explicit, SPRING, h, steps, state)

    attempts: dict[str, Callable[[], object]] = {
        "negative steps": partial(start, steps=-1),
        "NaN position": partial(start, state=(math.nan, 0)),
        "infinite velocity": partial(start, state=(0, math.inf)),
        "overflowing energy": partial(start, state=(1e200, 0)),
        "overflowing step": partial(start, h=1e308),
        "overflowing explicit run": partial(start, h=1, steps=1000),
        "overflowing semi-implicit run": partial(
            simulate, semi_implicit, SPRING, 1.1, 1000, scene.START
        ),
    }
    for bad in (0, -1, math.nan, math.inf):
        attempts[f"mass {bad}"] = partial(Spring, bad, 4)
        attempts[f"stiffness {bad}"] = partial(Spring, 1, bad)
        attempts[f"step {bad}"] = partial(start, h=bad)
    return ge.refuses("bad_input", attempts, "none of these has a finite answer")


def _figures(runs: Arrays) -> Iterator[ge.Figure]:
    yield ge.Figure("records", sum(len(runs[name]) for name in RUNS))
    yield ge.Figure("exact_final_state", scene.exact(scene.times(1))[-1])
    for method in scene.METHODS:
        yield ge.Figure(f"{method}_first_step", runs[run_name(method, FINE)][1])
    for name, job in RUNS.items():
        states = runs[name]
        energy, (joules, share) = SPRING.energy(states), drift(states, job.h)
        yield ge.Figure(f"{name}_final_state", states[-1])
        yield ge.Figure(f"{name}_energy_range", [energy.min(), energy.max()])
        yield ge.Figure(f"{name}_max_errors", state_errors(states, job.h).max(axis=0))
        yield ge.Figure(f"{name}_modified_drift", joules)
        yield ge.Figure(f"{name}_modified_scaled_drift", share)
        if job.method == "explicit":
            yield ge.Figure(f"{name}_energy_law_error", checks.growth_law_error(runs, job.h))
    yield ge.Figure(f"{_FINE_SEMI}_final_x_error", state_errors(runs[_FINE_SEMI], FINE)[-1, 0])
    yield ge.Figure(f"{_FINE_SEMI}_x_error_bound", scene.position_error_bound(FINE))
    worst = max(checks.growth_law_error(runs, h) for h in STEPS)
    yield ge.Figure("explicit_energy_law_max_relative_error", worst)
