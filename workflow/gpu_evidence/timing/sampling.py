"""Follows a timing's order of arms. `page/player/sampling.js` is its twin for the browser."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ..api import Array
from .protocol import BATCHING, PROBE_ORDER, Pace, choose_repeats

Sampler = Callable[[int], list[int]]
"""From repeats to encode ns, wait ns and raw timestamps."""


class Arms(Protocol):
    """The variants of a timing. The arm after the last one is the A/A control."""

    count: int
    """Of variants."""
    legal: Sequence[int]
    """The variants that can run."""

    def sample(self, arm: int, repeats: int) -> list[int]: ...

    def move(self) -> None:
        """Puts the buffers elsewhere in memory, for a new block of rounds."""

    def before_last(self, variant: int) -> None:
        """Called before the variant's last sample, whose output is the one that is judged."""

    def after_last(self, variant: int) -> None: ...


def take_samples(arms: Arms, pace: Pace, repeats: int) -> tuple[Array, int]:
    """A row for each sample, and how many of them are warm-ups."""
    last = {arm: position for position, arm in enumerate(pace.order)}
    rows, warmups = [], 0
    for position, arm in enumerate(pace.order):
        if position in pace.moves:
            arms.move()
        if arm % arms.count not in arms.legal:
            continue
        is_last = position == last[arm] and arm < arms.count
        if is_last:
            arms.before_last(arm)
        rows.append([arm, repeats, *arms.sample(arm, repeats)])
        if is_last:
            arms.after_last(arm)
        if position < pace.warmups:
            warmups += 1
    return np.array(rows, np.uint64), warmups


def calibrate(arms: Arms, pace: Pace, period_ns: float, most_repeats: int, on_cpu: bool) -> int:
    """How often to repeat the work in a batch. `on_cpu` says that encoding is what is timed."""
    readings: list[int] = []

    def once(arm: int, repeats: int) -> tuple[float, float]:
        encode, wait, *stamps = arms.sample(arm, repeats)
        readings.extend([0, encode] if on_cpu else stamps)
        span = (stamps[1] - stamps[0]) * period_ns if stamps else encode + wait
        return encode if on_cpu else span, encode + wait

    def probe(repeats: int) -> tuple[float, float, float]:
        # The better of two, because a first use pays for compiling and allocating.
        taken = [[once(arm, repeats) for arm in arms.legal] for _ in range(2)]
        spans, walls = np.min(taken, axis=0).T
        step = math.gcd(*(reading - readings[0] for reading in readings))
        return spans.min(), max(walls.max(), 1), step * (1 if on_cpu else period_ns)

    return choose_repeats(probe, pace.cap_ns, most_repeats)


def take_probes(
    variant: int, samplers: Sequence[Sampler], most: int, pace: Pace
) -> list[list[int]]:
    """Rows of samples for `timing/repeats.py`, from the fresh and the used contents in turn."""
    wall = max(sum(sampler(1)[:2]) for sampler in samplers)
    affordable = int(BATCHING["steady_share_of_cap"] * pace.cap_ns / max(wall, 1))
    repeats = max(min(most, affordable), 1)
    return [[2 * variant + arm, repeats, *samplers[arm](repeats)] for arm in PROBE_ORDER]
