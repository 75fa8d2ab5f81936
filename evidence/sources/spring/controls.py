"""The planted bugs: three in the integrators, and two wrong conclusions from right runs."""

from dataclasses import replace

import gpu_evidence.api as ge

from .integrators import Spring, State

LIMIT_INCLUDED = ge.Bug(
    "limit_included",
    "h omega = 2 is taken to be stable",
    rejected_by=["stability"],
    passes=["modified_energy"],
)
FINAL_ENERGY_ALONE = ge.Bug(
    "final_energy_alone",
    "the run at h = 0.5 is taken to be accurate because it ends on the right energy",
    rejected_by=["position_error"],
    passes=["final_energy"],
)


def position_first(spring: Spring, h: float, x: float, v: float) -> State:
    """A bug here. It is also what explicit Euler becomes when it updates in place."""
    x += h * v
    return x, v + h * spring.acceleration(x)


def damped_explicit(spring: Spring, h: float, x: float, v: float) -> State:
    """A bug here: at h = 0.05 this much damping hides the growth."""
    return x + h * v, v + h * (spring.acceleration(x) - 0.2 * v / spring.mass)


# The options replace a method on the CPU. A bug with a patch also runs on the GPU.
BUGS = [
    ge.Bug(
        "updated_in_place",
        "explicit Euler updates in place, so the force sees the new position",
        patch={"stiffness_per_mass * x);": "stiffness_per_mass * moved);"},
        options={"explicit": position_first},
        rejected_by=["growth_law"],
        passes=["first_step"],
    ),
    ge.Bug(
        "position_first",
        "semi-implicit Euler moves the position before the velocity",
        patch={
            "stiffness_per_mass * x;": "stiffness_per_mass * (x + job.h * v);",
            "x + job.h * kicked": "x + job.h * v",
        },
        options={"semi_implicit": position_first},
        rejected_by=["first_step", "closed_form", "modified_energy"],
        passes=["energy_bounds", "stability", "position_error"],
    ),
    ge.Bug(
        "hidden_damping",
        "a damping force slips into explicit Euler",
        options={"explicit": damped_explicit},
        rejected_by=["growth_law"],
        passes=["first_step"],
    ),
]
SHADER_BUGS = [
    replace(bug, rejected_by=[*bug.rejected_by, "whole_numbers", "positions"])
    for bug in BUGS
    if bug.patch
]
