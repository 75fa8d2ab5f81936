import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from timing_simulation import CLOCK_STEPS_NS, simulate

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import Timed, TimedVariant
from gpu_evidence.timing.estimate import median_interval, paired_ratio
from gpu_evidence.timing.protocol import BATCHING, choose_repeats, schedule

NOISE = 1e6 * (1 + 0.002 * np.random.default_rng(1).standard_normal((3, 60)))


def test_the_whole_procedure_rarely_errs():
    equal = sum((simulate(60, 1, step) for step in CLOCK_STEPS_NS), Counter())
    slower = sum((simulate(60, 1.05, step) for step in CLOCK_STEPS_NS), Counter())
    assert equal["faster"] + equal["slower"] <= 0.01 * 300
    assert slower["slower"] >= 0.95 * 300


@given(st.integers(0, 1 << 30), st.integers(6, 40))
def test_the_interval_inverts_scipys_signed_rank_test(seed, pairs):
    logs = np.random.default_rng(seed).standard_normal(pairs)
    interval = paired_ratio(np.ones(pairs), np.exp(logs))
    walsh = ((logs[:, None] + logs) / 2)[np.triu_indices(pairs)]
    assert math.log(interval.ratio) == pytest.approx(np.median(walsh), abs=1e-12)
    for end, outwards in ((interval.low, -1e-9), (interval.high, 1e-9)):
        assert stats.wilcoxon(logs - math.log(end) - outwards, method="exact").pvalue <= 0.05
        assert stats.wilcoxon(logs - math.log(end) + outwards, method="exact").pvalue > 0.05


@pytest.mark.parametrize("count", [6, 7, 9, 17, 30, 60, 501])
def test_the_medians_interval_covers_95_per_cent(count):
    outside, _ = median_interval(np.arange(count, dtype=float))
    assert 2 * stats.binom.cdf(outside, count, 0.5) <= 0.05


@pytest.mark.parametrize(
    ("second", "again", "verdict", "reason"),
    [
        (0.9, 1, "faster", "interval beyond the margin"),
        (1.1, 1, "slower", "interval beyond the margin"),
        (1.005, 1, "same", "interval inside the margin"),
        (1.01, 1, "inconclusive", "too noisy"),
        (1.1, 1.005, "slower", "interval beyond the margin"),
        (1.1, 1.05, "inconclusive", "A/A failed"),
    ],
)
def test_verdicts(second, again, verdict, reason):
    times = {"a": NOISE[0], "b": second * NOISE[1]}
    timing = ge.judge_pairs("", times, first_again=again * NOISE[2])
    assert (timing.verdict, timing.reason) == (verdict, reason)
    assert timing.low < second * 1.001
    assert timing.high > second * 0.999


def test_rounding_cannot_make_a_winner_but_a_gulf_survives_it():
    def verdict(a, b):
        return ge.judge_pairs("", {"a": [a * 65536] * 30, "b": [b * 65536] * 30}).verdict

    assert [verdict(1, 2), verdict(20, 21), verdict(5, 5)] == ["inconclusive"] * 3
    assert verdict(20, 61) == "slower"


def comparison(span_ticks, wait_ns, period_ns):
    arms = schedule(3, 6)
    starts = (1 << 60) + 1_000_003 * np.arange(len(arms)) ** 2
    stamps = np.column_stack([starts, starts + span_ticks]) if period_ns else np.empty((18, 0), int)
    table = np.column_stack([[[arm, 1, 1000, wait_ns] for arm in arms], stamps]).astype(np.uint64)
    timed = Timed([TimedVariant("a"), TimedVariant("b")], "gpu", 0.01)
    return ge.Comparison("", ge.Samples(table, timed, period_ns), timed, True).timing("a", "b")


def test_ticks_become_nanoseconds_without_losing_bits():
    timing = comparison(12_501, 2_000_000, 80)
    assert (timing.variants[0].median_ns, timing.clock_step_ns) == (1_000_080, 80)


@pytest.mark.parametrize(
    ("span", "wait", "period", "reason"),
    [
        (30_000, 70_000_000, 1, "timestamps contradict wall time"),
        (9_000_000, 1_000_000, 1, "timestamps contradict wall time"),
        (-5, 1_000_000, 1, "timestamps contradict wall time"),
        (0, 1_000_000, None, "no timestamps"),
    ],
)
def test_unusable_gpu_times_are_null_while_cpu_times_stay(span, wait, period, reason):
    timing = comparison(span, wait, period)
    assert (timing.reason, timing.ratio, timing.variants[0].median_ns) == (reason, None, None)
    assert timing.variants[0].wait_ns == wait


@given(st.floats(1e3, 1e9), st.sampled_from(CLOCK_STEPS_NS), st.floats(1, 100))
def test_a_batch_is_long_enough_or_at_a_cap(kernel_ns, step, wall_factor):
    wall = kernel_ns * wall_factor
    repeats = choose_repeats(lambda n: (n * kernel_ns // step * step, n * wall, step), 250e6)
    capped = repeats == BATCHING["most_repeats"] or (repeats + 1) * wall > 0.99 * 250e6
    assert repeats * kernel_ns >= 100 * step or capped
    assert repeats == 1 or repeats * wall <= 250e6


@pytest.mark.parametrize("arms", [2, 3, 4, 5, 6])
def test_every_arm_stands_equally_often_in_every_place(arms):
    rounds = np.reshape(schedule(arms, 120), (120, arms))
    assert (np.sort(rounds) == np.arange(arms)).all()
    assert all((np.bincount(place) == 120 // arms).all() for place in rounds.T)
    follows = Counter(pair for order in rounds.tolist() for pair in pairwise(order))
    assert all(follows[a, b] == follows[b, a] for a, b in follows)
