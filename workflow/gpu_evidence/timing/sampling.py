"""Follows a timing's order of arms. `page/player/sampling.js` is its twin for the browser."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..api import Array
from ..evidence.record import Timed
from .protocol import Pace, choose_repeats

Sampler = Callable[[int], list[int]]
"""From repeats to encode ns, wait ns and raw timestamps."""


def take_samples(
    timed: Timed,
    samplers: Sequence[Sampler],
    pace: Pace,
    period_ns: float,
    *,
    batched: bool,
    before_last: Callable[[int], None] = lambda variant: None,
    after_last: Callable[[int], None] = lambda variant: None,
) -> Array:
    """The two hooks enclose each variant's last sample, whose output is the one that is judged."""
    repeats = _calibrate(timed, samplers, period_ns, pace.cap_ns) if batched else 1
    last = {arm: position for position, arm in enumerate(pace.order)}
    rows = []
    for position, arm in enumerate(pace.order):
        is_last = position == last[arm] and arm < len(samplers)
        if is_last:
            before_last(arm)
        rows.append([arm, repeats, *samplers[arm % len(samplers)](repeats)])
        if is_last:
            after_last(arm)
    return np.array(rows, np.uint64)


def _calibrate(timed: Timed, samplers: Sequence[Sampler], period_ns: float, cap_ns: float) -> int:
    readings: list[int] = []
    on_cpu = timed.quantity == "encode"

    def once(sampler: Sampler, repeats: int) -> tuple[float, float]:
        encode, wait, *stamps = sampler(repeats)
        readings.extend([0, encode] if on_cpu else stamps)
        span = (stamps[1] - stamps[0]) * period_ns if stamps else encode + wait
        return encode if on_cpu else span, encode + wait

    def probe(repeats: int) -> tuple[float, float, float]:
        # The better of two, because a first use pays for compiling and allocating.
        spans, walls = np.min([[once(s, repeats) for s in samplers] for _ in range(2)], axis=0).T
        step = math.gcd(*(reading - readings[0] for reading in readings))
        return spans.min(), max(walls.max(), 1), step * (1 if on_cpu else period_ns)

    return choose_repeats(probe, cap_ns)
