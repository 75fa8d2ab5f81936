"""Each workload's place on the map of winners, and the rule of thumb that explains the map.

A queue pays once the work that lanes idle through outweighs its cost.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import median_us
from .scene import Workload

LANES = 32


@dataclass(frozen=True)
class Cell:
    """`clear` is whether the fastest scheduler's lead over the runner-up lies beyond the margin.

    `queue_pays` is the same for the tuned queue over the megakernel. Speed-ups are an estimate and
    the ends of its 95% interval.
    """

    fastest: str
    runner_up: str
    clear: bool
    lead: list[float]
    queue_pays: bool
    queue_over_megakernel: list[float]

    @staticmethod
    def of(comparison: ge.Comparison) -> "Cell | None":
        """None where the clock gave no usable times or intervals."""
        medians = median_us(comparison)
        best, second, *_ = sorted(medians, key=lambda name: medians[name] or 0)
        timings = comparison.timing(best, second), comparison.timing("tuned_queue", "megakernel")
        lead, queue = ([value for value in (t.ratio, t.low, t.high) if value] for t in timings)
        if len(lead) < 3 or len(queue) < 3:
            return None
        clear, pays = (timing.verdict == "slower" for timing in timings)
        return Cell(best, second, clear, lead, pays, queue)


def idle_work(workload: Workload) -> float:
    """Rounds that a megakernel's lane waits, for each bounce that it computes.

    The lanes of a subgroup run until the longest of their rays has ended.
    """
    reaches = workload.survival ** np.arange(workload.bounces)
    longest = np.sum(1 - (1 - reaches) ** LANES)
    return float(workload.work * (longest / reaches.sum() - 1))


def break_even(pays: Mapping[Workload, bool]) -> tuple[float, int] | None:
    """The idle work that best parts the queue's wins from its losses, and how many it gets right.

    None if the queue always wins or always loses.
    """
    idle = np.array([idle_work(workload) for workload in pays])
    wins = np.array(list(pays.values()))
    levels = np.unique(idle)
    if wins.all() or not wins.any() or len(levels) < 2:
        return None
    cuts = (levels[:-1] + levels[1:]) / 2
    right = ((idle > cuts[:, None]) == wins).sum(axis=1)
    return float(cuts[right.argmax()]), int(right.max())
