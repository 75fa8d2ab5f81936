"""The answer to the question, from the CPU's measurements or from a GPU's."""

import gpu_evidence.api as ge

from .interface import Scattered
from .interface_checks import ray_checks
from .metal import ALPHAS
from .precision import Limits


def answer(scattered: ge.Array, energy: ge.Array, limits: Limits) -> str:
    lawful = all(check.passed for check in ray_checks(Scattered.from_table(scattered), limits))
    smoothest, *_, roughest = 1 - energy[-1, :, 0, 3]
    return (
        f"The glass's directions, reflected shares and weights are {'right' if lawful else 'wrong'}"
        f" to {limits.value.limit:g}. Seen head-on, single-scattering GGX loses {smoothest:.1%} of"
        f" the light at alpha {ALPHAS[0]} and {roughest:.1%} at {ALPHAS[-1]}."
    )
