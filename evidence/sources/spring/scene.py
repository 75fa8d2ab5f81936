"""The runs, and what theory predicts for them."""

import math
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from .integrators import Spring, State

SPRING, START = Spring(mass=1, stiffness=4), (1.0, 0.0)
ENERGY = float(SPRING.energy(np.array(START)))
DURATION = 11
# Counted out, since dividing 11 s by a rounded step miscounts.
STEPS = {0.05: 220, 0.5: 22, 1: 11, 1.1: 10}
METHODS = ("explicit", "semi_implicit")
FINE, COARSE = 0.05, 0.5


@dataclass(frozen=True)
class Job:
    method: str
    h: float
    steps: int
    spring: Spring = SPRING
    start: State = START


def run_name(method: str, h: float) -> str:
    return f"{method}_h_{h:g}".replace(".", "_")


RUNS = {run_name(m, h): Job(m, h, steps) for m in METHODS for h, steps in STEPS.items()}
# A unit mass at rest hides mistakes, so one more step is taken from elsewhere.
JOBS = RUNS | {f"{m}_general": Job(m, 0.1, 1, Spring(2, 3), (0.5, -1.5)) for m in METHODS}
# Worked out by hand, for each method in turn.
FIRST_STEPS = ((1, -0.2), (0.99, -0.2))
GENERAL_STEPS = ((0.35, -1.575), (0.3425, -1.575))


def times(h: float) -> ge.Array:
    return h * np.arange(STEPS[h] + 1.0)


def exact(t: ge.Array) -> ge.Array:
    phase = SPRING.omega * t
    return np.stack([np.cos(phase), -SPRING.omega * np.sin(phase)], axis=-1)


def explicit_energy(h: float) -> ge.Array:
    return np.asarray(ENERGY * (1 + (h * SPRING.omega) ** 2) ** np.arange(STEPS[h] + 1.0))


def is_stable(spring: Spring, h: float) -> bool:
    """Whether semi-implicit Euler stays bounded. At the limit itself it grows linearly."""
    return 0 < h * spring.omega < 2


def semi_implicit_states(h: float) -> ge.Array:
    """The closed form for h <= 1."""
    n = np.arange(STEPS[h] + 1)
    if h == 1:
        return np.column_stack([(-1) ** n * (1 + 2 * n), (-1) ** n * 4 * n])
    turn, s = _turn_and_squash(h)
    return np.column_stack([np.cos(n * turn) - h / s * np.sin(n * turn), -2 / s * np.sin(n * turn)])


def energy_bounds(h: float) -> tuple[float, float]:
    eta = h * SPRING.omega / 2
    return ENERGY / (1 + eta), ENERGY / (1 - eta)


def position_error_bound(h: float) -> float:
    """The closed form's sine term, plus the phase that it has gained by the last step."""
    turn, s = _turn_and_squash(h)
    return h / s + STEPS[h] * (turn - SPRING.omega * h)


def _turn_and_squash(h: float) -> tuple[float, float]:
    return 2 * math.asin(h), math.sqrt(1 - h * h)
