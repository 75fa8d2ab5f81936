"""Every run under the right pair of methods, and under each faulty pair."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.sections import flatten
from .controls import BUGS
from .integrators import Method, explicit, semi_implicit, simulate
from .scene import JOBS, RUNS, SPRING, exact, times


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    states = _run_jobs()
    sections = {"states": states} | {bug.name: _run_jobs(**bug.options) for bug in BUGS}
    table = {name: _rows(states[name], job.h) for name, job in RUNS.items()}
    return flatten(sections | {"table": table})


def _run_jobs(**replaced: Method) -> dict[str, ge.Array]:
    methods = {"explicit": explicit, "semi_implicit": semi_implicit, **replaced}
    return {
        name: simulate(methods[job.method], job.spring, job.h, job.steps, job.start)
        for name, job in JOBS.items()
    }


def _rows(states: ge.Array, h: float) -> ge.Array:
    """Columns t, x, v, exact x, exact v, energy and modified energy."""
    energies = SPRING.energy(states), SPRING.modified_energy(states, h)
    return np.column_stack([times(h), states, exact(times(h)), *energies])
