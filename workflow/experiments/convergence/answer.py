"""The answer to the question, from the CPU's measurements or from a GPU's."""

from collections.abc import Mapping

import gpu_evidence.api as ge

from .images import ROUNDS, Errors, Group, grid_mse
from .path_checks import FULL_ANSWER


def answer(reference: ge.Reference, groups: Mapping[Group, Errors], depth_2: ge.Array) -> str:
    first, last = (groups["light", rounds].mean_mse for rounds in (ROUNDS[0], ROUNDS[-1]))
    return (
        f"Noise: with {ROUNDS[-1] // ROUNDS[0]} times the rounds, light sampling's squared error"
        f" falls {first / last:.1f} times, to {last:.1e}. The reference: its two grids differ by"
        f" only {grid_mse(reference):.1e}. A bug: paths cut at depth 2 stay"
        f" {FULL_ANSWER[0] - depth_2[:, 0].mean():.2f} too dark in red, however many are traced."
    )
