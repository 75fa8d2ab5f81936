"""Tells whether a variant's later repeats did the first one's work.

A player probes each variant that reads what it writes. It times batches in which every repeat
first gets back the contents that the first repeat saw, and batches with those that the last left.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..evidence.record import Timed
from .estimate import Times
from .samples import ARM, FIRST_STAMP, REPEATS
from .verdict import Method, judge_times

_PLAINLY_UNEQUAL = 1.5


def unequal_repeats(
    probes: NDArray[np.uint64],
    timed: Timed,
    period_ns: float | None,
    medians_ns: Mapping[str, float],
    step_ns: float | None,
) -> dict[str, str]:
    """The reason for each variant that fails. In `probes`, variant n has the arms 2n and 2n + 1."""
    ticks = (probes[:, FIRST_STAMP + 1] - probes[:, FIRST_STAMP]).view(np.int64)
    spans, reasons = ticks * (period_ns or 1), {}
    for index, variant in enumerate(timed.variants):
        fresh, used = (spans[probes[:, ARM] == 2 * index + arm] for arm in (0, 1))
        if not len(fresh):
            continue
        repeats = int(probes[probes[:, ARM] == 2 * index, REPEATS][0])
        # The probes also hold the copies, so the margin is a smaller share of them.
        share = min(repeats * medians_ns[variant.name] / max(float(np.median(used)), 1), 1)
        if _differ(fresh, used, Method((timed.margin or 0.01) * share, step_ns)):
            way = "less" if np.median(used) < np.median(fresh) else "more"
            reasons[variant.name] = (
                f"later repeats of {variant.name} do {way} work than the first, because they "
                + _cause_and_cure(timed.carried.get(variant.name))
            )
    return reasons


def _cause_and_cure(carried: str | None) -> str:
    """Nothing is known to be carried by a page's call."""
    if carried is None:
        return "find other values in their storage buffers. Let each call start from the same input"
    return (
        f"read what it left in {carried}. Restore that in the variant's "
        "`reset`, by a Copy from an untouched buffer or by a Clear"
    )


def _differ(fresh: Times, used: Times, method: Method) -> bool:
    """On a busy machine a few probes can be too noisy for a verdict, and still plainly unequal."""
    if judge_times("", {"fresh": fresh, "used": used}, method).verdict in ("faster", "slower"):
        return True
    step = method.step_ns or 0
    return any(
        all(
            measure(longer) - step > _PLAINLY_UNEQUAL * (measure(shorter) + step)
            for measure in (np.min, np.median)
        )
        for longer, shorter in ((fresh, used), (used, fresh))
    )
