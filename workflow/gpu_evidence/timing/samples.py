"""A table of raw samples, as the players save it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..evidence.record import Timed
from .description import with_rounding

ARM, REPEATS, ENCODE_NS, WAIT_NS, FIRST_STAMP = range(5)


def probes_name(timing: str) -> str:
    """The array that holds a timing's probes, in rows like those of its samples."""
    return f"{timing}:probes"


class Samples:
    """One row per sample, in the order taken.

    `variant` holds names; `encode_ns` and `wait_ns` are CPU times. `stamps` holds the raw
    timestamps, and `pass_ns` each pair's difference (samples x passes), or None without a clock.
    """

    def __init__(self, table: NDArray[np.uint64], timed: Timed, period_ns: float | None) -> None:
        signed = table.view(np.int64)
        # The arm past the last variant is the A/A control, a second helping of the first.
        names = [variant.name for variant in timed.variants]
        self.arm = signed[:, ARM]
        self.variant: NDArray[Any] = np.array([*names, names[0]])[self.arm]
        self.repeats = signed[:, REPEATS]
        self.encode_ns = signed[:, ENCODE_NS]
        self.wait_ns = signed[:, WAIT_NS]
        self.stamps = table[:, FIRST_STAMP:]
        self.pass_ns: NDArray[np.float64] | None = None
        self.clock_step_ns: float | None = None
        period_ns = 1.0 if timed.quantity in ("host", "wall") else period_ns
        self.period_ns = period_ns
        if period_ns is not None and self.stamps.size:
            # Integers, because stamps exceed 2^53; signed, because they may run backwards.
            ticks = (self.stamps[:, 1::2] - self.stamps[:, ::2]).view(np.int64)
            self.pass_ns = ticks.astype(np.float64) * period_ns
            measured = slice(min(timed.warmups, len(table) - 1), None)
            # Gaps between samples show the step even when every pass reads zero.
            gaps = (self.stamps[measured] - self.stamps[measured][0, 0]).view(np.int64)
            exact = float(np.gcd.reduce(gaps, axis=None))
            self.clock_step_ns = period_ns * with_rounding(exact, ticks[measured]) or None
