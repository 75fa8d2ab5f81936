"""How samples are taken. The page gets the schedule and these constants with the program."""

import math
from collections.abc import Callable
from itertools import chain

from msgspec import Struct

CLOCK_STEPS = 100
"""A sample this long is rounded by at most 1%, the default margin."""

BATCHING = {
    # A quarter over, so that a GPU that speeds up as it warms still gives long enough samples.
    "clock_steps": CLOCK_STEPS * 1.25,
    # Under a fine clock too, a batch should reach the steady state that a coarse one forces,
    # where that is cheap.
    "steady_ns": 2e6,
    "steady_share_of_cap": 0.16,
    "most_repeats": 8192,
    "most_growth": 16,
}
MOST_VARIANTS = 64
WARMUP_ROUNDS = 2
FEWEST_PAIRS = 6
"""With fewer, even the widest signed-rank interval covers less than 95%."""


class Pace(Struct, frozen=True):
    """The arm of each sample, and the wall time past which a batch may not grow."""

    order: list[int]
    # Far below the two seconds after which a desktop resets its GPU.
    cap_ns: float = 250e6


def comparison_paces(variants: int, rounds: int, margin: float) -> tuple[Pace, Pace, int]:
    """The pace, a short one for software adapters, and how many samples of each are warm-ups.

    The arm after the last variant is the first variant again: the A/A control.
    """
    if rounds < FEWEST_PAIRS or not 0 < margin < 1:
        raise ValueError(f"needs {FEWEST_PAIRS} rounds or more, and a margin between 0 and 1")
    if variants > MOST_VARIANTS:
        raise ValueError(f"compares {MOST_VARIANTS} variants at most")
    arms = variants + (variants > 1)
    warmups = schedule(arms, WARMUP_ROUNDS)
    short = Pace(warmups + schedule(arms, FEWEST_PAIRS), cap_ns=50e6)
    return Pace(warmups + schedule(arms, rounds)), short, len(warmups)


def schedule(arms: int, rounds: int) -> list[int]:
    """Rounds of every arm once. Rotating and mirroring evens out position and predecessor."""
    turns = ([(start + i) % arms for i in range(arms)] for start in range(arms))
    cycle = [order for turn in turns for order in (turn, turn[::-1])]
    return list(chain.from_iterable(cycle[index % len(cycle)] for index in range(rounds)))


def choose_repeats(probe: Callable[[int], tuple[float, float, float]], cap_ns: float) -> int:
    """Grows the batch until the shortest variant is long enough, or the longest hits the cap.

    `probe(repeats)` returns the shortest time, the longest wall time and the clock's step, in ns.
    """
    repeats = 1
    while True:
        shortest, wall, step = probe(repeats)
        resolved = BATCHING["clock_steps"] * step, cap_ns / wall
        steady = BATCHING["steady_ns"], BATCHING["steady_share_of_cap"] * cap_ns / wall
        grown = max(_grown(repeats, shortest, *aim) for aim in (resolved, steady))
        grown = min(grown, int(BATCHING["most_repeats"]))
        if grown <= repeats:
            return repeats
        repeats = grown


def _grown(repeats: int, shortest: float, wanted: float, affordable: float) -> int:
    if shortest >= wanted and shortest > 0:
        return repeats
    growth = min(1.1 * wanted / shortest if shortest > 0 else math.inf, BATCHING["most_growth"])
    return min(math.ceil(repeats * growth), math.floor(repeats * affordable))
