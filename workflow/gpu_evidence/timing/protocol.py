"""How samples are taken. The page gets the schedule and these constants with the program."""

import math
import random
from collections.abc import Callable
from itertools import accumulate, pairwise

from msgspec import Struct, field

CLOCK_STEPS = 100
"""A sample this long is rounded by at most 1%, the default margin."""

BATCHING = {
    # A quarter over, so that a GPU that speeds up as it warms still gives long enough samples.
    "clock_steps": CLOCK_STEPS * 1.25,
    # Under a fine clock too, a batch should reach the steady state that a coarse one forces,
    # where that is cheap.
    "steady_ns": 1e6,
    "steady_share_of_cap": 0.16,
    "most_growth": 16,
    # Of the gaps that are left between buffers when they move.
    "largest_gap": 2 << 20,
}
MOST_VARIANTS = 64
MOST_REPEATS = 8192
MOST_PASSES = 1200
"""In one batch. wgpu on Metal loses the device at about 1,360."""
DEFAULT_ROUNDS = 90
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


def comparison_paces(
    variants: int, rounds: int, margin: float, seed: str = ""
) -> tuple[Pace, Pace]:
    """The pace, and a short one for software adapters.

    Any one order beats in time with some rhythm of a driver, so each comparison gives a `seed`.
    """
    if rounds < FEWEST_PAIRS or not 0 < margin < 1:
        raise ValueError(f"needs {FEWEST_PAIRS} rounds or more, and a margin between 0 and 1")
    if variants > MOST_VARIANTS:
        raise ValueError(f"compares {MOST_VARIANTS} variants at most")
    short = _pace(variants, min(rounds, _SOFTWARE_ROUNDS), cap_ns=50e6, seed=seed)
    return _pace(variants, rounds, cap_ns=250e6, seed=seed), short


def block_sizes(rounds: int) -> list[int]:
    count = rounds if rounds <= MOST_BLOCKS else min(MOST_BLOCKS, rounds // 2)
    size, larger = divmod(rounds, count)
    return [size + 1] * larger + [size] * (count - larger)


def most_repeats(passes: int) -> int:
    """For work with that many passes. Two more may carry the timestamps."""
    return max((MOST_PASSES - 2) // passes, 1) if passes else MOST_REPEATS


def _pace(variants: int, rounds: int, cap_ns: float, seed: str) -> Pace:
    """A round times each variant once."""
    shuffler, blocks = random.Random(seed), block_sizes(rounds)
    sizes = [_WARMUP_ROUNDS, *blocks]
    if variants == 2:
        order = _two_in_turn(sizes, shuffler)
    else:
        order = _shuffled_rounds(variants, sizes, shuffler)
    starts = [variants * before for before in accumulate(sizes[:-1])]
    if variants > 1:
        order = _with_twin(order, variants, starts)
    return Pace(order, cap_ns, starts[0], blocks, starts)


def _shuffled_rounds(variants: int, sizes: list[int], shuffler: random.Random) -> list[int]:
    """None follows itself within a block."""
    order: list[int] = []
    for block, size in enumerate(sizes):
        turn = [(block + place) % variants for place in range(variants)]
        for _ in range(size):
            order += turn
            while variants > 1 and (turn := shuffler.sample(turn, variants))[0] == order[-1]:
                pass
    return order


def _two_in_turn(sizes: list[int], shuffler: random.Random) -> list[int]:
    """Each goes first in half of a block's rounds, so each is as likely to follow itself.

    Strict turns would be biased. A driver takes its command buffers from a ring, and on an H100
    some make a short kernel 4% slower than others. In a ring of six, each variant would keep three.
    """
    order: list[int] = []
    for block, size in enumerate(sizes):
        leaders = shuffler.sample([(block + place) % 2 for place in range(size)], size)
        order += [arm for leader in leaders for arm in (leader, 1 - leader)]
    return order


def _with_twin(order: list[int], twin: int, starts: list[int]) -> list[int]:
    """The A/A control takes the first variant's places in half of the blocks, and in one warm-up.

    If the two took turns within a block, each would be used less recently than the other variants.
    In Chrome on an H100 that made them 0.7% slower.
    """
    result = list(order)
    result[order.index(0)] = twin
    for block, (start, end) in enumerate(pairwise([*starts, len(order)])):
        if block % 4 in (1, 2):
            result[start:end] = [arm or twin for arm in order[start:end]]
    return result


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
