"""How samples are taken. The page gets the schedule and these constants with the program."""

import math
import random
from collections.abc import Callable

from msgspec import Struct, field

CLOCK_STEPS = 100
"""A sample this long is rounded by at most 1%, the default margin."""

BATCHING = {
    # A quarter over, so that a GPU that speeds up as it warms still gives long enough samples.
    "clock_steps": CLOCK_STEPS * 1.25,
    # Under a fine clock too, a batch should reach the steady state that a coarse one forces,
    # where that is cheap.
    "steady_ns": 2e6,
    "steady_share_of_cap": 0.16,
    "most_growth": 16,
    # Of the gaps that are left between buffers when they move.
    "largest_gap": 2 << 20,
}
MOST_VARIANTS = 64
MOST_REPEATS = 8192
MOST_PASSES = 1200
"""In one batch. wgpu on Metal loses the device at about 1,360."""
FEWEST_PAIRS = 6
MOST_BLOCKS = 15
PROBE_ORDER = [0, 1, 1, 0] * 3

_WARMUP_ROUNDS = 2
_SOFTWARE_ROUNDS = 8


class Pace(Struct, frozen=True):
    """The arm of each sample, and the wall time past which a batch may not grow."""

    order: list[int]
    # Far below the two seconds after which a desktop resets its GPU.
    cap_ns: float = 250e6
    warmups: int = 0
    """How many samples at the start do not count."""
    blocks: list[int] = field(default_factory=list)
    """How many rounds each block has."""
    moves: list[int] = field(default_factory=list)
    """The samples before which the buffers move, which are the first of each block."""


def comparison_paces(variants: int, rounds: int, margin: float) -> tuple[Pace, Pace]:
    """The pace, and a short one for software adapters."""
    if rounds < FEWEST_PAIRS or not 0 < margin < 1:
        raise ValueError(f"needs {FEWEST_PAIRS} rounds or more, and a margin between 0 and 1")
    if variants > MOST_VARIANTS:
        raise ValueError(f"compares {MOST_VARIANTS} variants at most")
    short = _pace(variants, min(rounds, _SOFTWARE_ROUNDS), cap_ns=50e6)
    return _pace(variants, rounds, cap_ns=250e6), short


def block_sizes(rounds: int) -> list[int]:
    count = rounds if rounds <= MOST_BLOCKS else min(MOST_BLOCKS, rounds // 2)
    size, larger = divmod(rounds, count)
    return [size + 1] * larger + [size] * (count - larger)


def most_repeats(passes: int) -> int:
    """For work with that many passes. Two more may carry the timestamps."""
    return max((MOST_PASSES - 2) // passes, 1) if passes else MOST_REPEATS


def _pace(variants: int, rounds: int, cap_ns: float) -> Pace:
    """A round times each variant once, and none follows itself within a block.

    In half of the rounds the first variant's place is taken by its twin, the A/A control, which is
    the arm after the last variant. So no variant runs more often than another.
    """
    shuffler, blocks = random.Random(0), block_sizes(rounds)
    order: list[int] = []
    starts = []
    for block, size in enumerate([_WARMUP_ROUNDS, *blocks]):
        starts.append(len(order))
        turn = [(block + place) % variants for place in range(variants)]
        for _ in range(size):
            order += turn
            while variants > 1 and (turn := shuffler.sample(turn, variants))[0] == order[-1]:
                pass
    if variants > 1:
        firsts = [position for position, arm in enumerate(order) if arm == 0]
        for number, position in enumerate(firsts, -_WARMUP_ROUNDS):
            if number % 4 in (1, 2):
                order[position] = variants
    return Pace(order, cap_ns, starts[1], blocks, starts[1:])


def choose_repeats(
    probe: Callable[[int], tuple[float, float, float]], cap_ns: float, most: int
) -> int:
    """Grows the batch until the shortest variant is long enough, or the longest hits the cap.

    `probe(repeats)` returns the shortest time, the longest wall time and the clock's step, in ns.
    """
    repeats = 1
    while True:
        shortest, wall, step = probe(repeats)
        resolved = BATCHING["clock_steps"] * step, cap_ns / wall
        steady = BATCHING["steady_ns"], BATCHING["steady_share_of_cap"] * cap_ns / wall
        grown = max(_grown(repeats, shortest, *aim) for aim in (resolved, steady))
        grown = min(grown, most)
        if grown <= repeats:
            return repeats
        repeats = grown


def _grown(repeats: int, shortest: float, wanted: float, affordable: float) -> int:
    if shortest >= wanted and shortest > 0:
        return repeats
    growth = min(1.1 * wanted / shortest if shortest > 0 else math.inf, BATCHING["most_growth"])
    return min(math.ceil(repeats * growth), math.floor(repeats * affordable))
