"""A mass on an undamped spring, and ways of stepping it. States are (x, v) on the last axis."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

State = tuple[float, float]


@dataclass(frozen=True)
class Spring:
    mass: float
    stiffness: float

    def __post_init__(self) -> None:
        _require_positive(mass=self.mass, stiffness=self.stiffness)

    @property
    def omega(self) -> float:
        return math.sqrt(self.stiffness / self.mass)

    def acceleration(self, x: float) -> float:
        return -self.stiffness / self.mass * x

    def energy(self, states: ge.Array) -> ge.Array:
        x, v = np.moveaxis(states, -1, 0)
        return np.asarray(self.mass * v**2 / 2 + self.stiffness * x**2 / 2)

    def modified_energy(self, states: ge.Array, h: float) -> ge.Array:
        """What semi-implicit Euler conserves, whether or not it is stable."""
        return np.asarray(self.energy(states) - h * self.stiffness * states.prod(axis=-1) / 2)


Method = Callable[[Spring, float, float, float], State]


def explicit(spring: Spring, h: float, x: float, v: float) -> State:
    return x + h * v, v + h * spring.acceleration(x)


def semi_implicit(spring: Spring, h: float, x: float, v: float) -> State:
    v += h * spring.acceleration(x)
    return x + h * v, v


def simulate(method: Method, spring: Spring, h: float, steps: int, start: State) -> ge.Array:
    """Every state, the first included."""
    _require_positive(h=h)
    if steps < 0:
        raise ValueError(f"steps must not be negative, not {steps}")
    states = [start]
    for _ in range(steps):
        states.append(method(spring, h, *states[-1]))
    history = np.array(states, np.float64)
    with np.errstate(all="ignore"):
        if not np.isfinite(spring.energy(history)).all():
            raise ValueError("the state or its energy is not finite")
    return history


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {value}")
