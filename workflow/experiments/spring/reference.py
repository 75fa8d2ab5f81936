"""Every run under the right pair of methods, and under each faulty pair."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.sections import flatten
from .integrators import Method, damped_explicit, explicit, position_first, semi_implicit, simulate
from .scene import JOBS, METHODS, RUNS, SPRING, exact, times

_PAIRS: dict[str, tuple[Method, Method]] = {
    "states": (explicit, semi_implicit),
    "updated_in_place": (position_first, semi_implicit),
    "position_first": (explicit, position_first),
    "hidden_damping": (damped_explicit, semi_implicit),
}


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    sections = {title: _run_jobs(pair) for title, pair in _PAIRS.items()}
    states = sections["states"]
    table = {name: _rows(states[name], job.h) for name, job in RUNS.items()}
    return flatten(sections | {"table": table})


def _run_jobs(pair: tuple[Method, Method]) -> dict[str, ge.Array]:
    return {
        name: simulate(pair[METHODS.index(job.method)], job.spring, job.h, job.steps, job.start)
        for name, job in JOBS.items()
    }


def _rows(states: ge.Array, h: float) -> ge.Array:
    """Columns t, x, v, exact x, exact v, energy and modified energy."""
    energies = SPRING.energy(states), SPRING.modified_energy(states, h)
    return np.column_stack([times(h), states, exact(times(h)), *energies])
