import math
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from timing_simulation import CLOCK_STEPS_NS, Scenario, simulate

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import Timed, TimedVariant
from gpu_evidence.timing.estimate import median_interval, paired_ratio, unpaired_ratio
from gpu_evidence.timing.protocol import MOST_REPEATS, choose_repeats, comparison_paces
from gpu_evidence.timing.ranking import rank
from gpu_evidence.timing.student import t_quantile

NOISE = 1e6 * (1 + 0.002 * np.random.default_rng(1).standard_normal((3, 60)))


def test_the_whole_procedure_rarely_errs():
    equal = sum((simulate(60, 1, Scenario(step)) for step in CLOCK_STEPS_NS), Counter())
    slower = sum((simulate(60, 1.05, Scenario(step)) for step in CLOCK_STEPS_NS), Counter())
    assert equal["winner"] <= 0.01 * 300
    assert slower["slower"] >= 0.95 * 300


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(noise=0.2, rounds=30),
        Scenario(noise=0.002, placement=0.02),
        Scenario(noise=0.005, lasting=0.05),
    ],
)
def test_what_lasts_and_where_buffers_lie_make_no_winner(scenario):
    equal = simulate(400, 1, scenario)
    assert equal["winner"] <= 0.01 * 400
    assert equal["covered"] >= 0.85 * 400


@given(st.sampled_from([0.05, 0.002, 1e-6]), st.integers(1, 40))
def test_students_t_agrees_with_scipy(tails, freedom):
    assert t_quantile(tails, freedom) == pytest.approx(stats.t.isf(tails / 2, freedom), rel=1e-6)


@given(st.integers(0, 1 << 30), st.integers(6, 80), st.floats(0.1, 10))
def test_the_ratio_scales_with_the_times_and_turns_over_with_the_variants(seed, rounds, factor):
    a, b = np.random.default_rng(seed).lognormal(0, 0.1, (2, rounds))
    for ratio in (paired_ratio, unpaired_ratio):
        forward, scaled, back = (
            r.interval for r in (ratio(a, b), ratio(a, factor * b), ratio(b, a))
        )
        assert (scaled.ratio, scaled.low) == pytest.approx(
            (factor * forward.ratio, factor * forward.low)
        )
        assert (back.ratio, back.low) == pytest.approx((1 / forward.ratio, 1 / forward.high))


def test_interrupted_rounds_do_not_move_the_ratio():
    second = 1.1 * NOISE[1]
    second[::9] *= 3
    interval = paired_ratio(NOISE[0], second).interval
    assert 1.098 < interval.low < 1.1 < interval.high < 1.102


def test_rounds_of_one_block_are_not_taken_for_separate_observations():
    by_block = np.random.default_rng(3).normal(0, 0.01, 15)
    interval = paired_ratio(np.ones(60), np.exp(np.repeat(by_block, 4))).interval
    low, high = stats.t.interval(0.95, 14, by_block.mean(), stats.sem(by_block))
    assert math.log(interval.high / interval.low) == pytest.approx(high - low, rel=0.25)


@pytest.mark.parametrize("count", [6, 7, 9, 12, 15])
def test_the_medians_interval_covers_95_per_cent(count):
    outside, _ = median_interval(np.arange(count, dtype=float))
    assert (
        2 * stats.binom.cdf(outside, count, 0.5)
        <= 0.05
        < 2 * stats.binom.cdf(outside + 1, count, 0.5)
    )


@pytest.mark.parametrize(
    ("second", "again", "verdict", "reason"),
    [
        (0.9, 1, "faster", "interval beyond the margin"),
        (1.1, 1, "slower", "interval beyond the margin"),
        (1.005, 1, "same", "interval inside the margin"),
        (1.01, 1, "inconclusive", "at the edge of the margin"),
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


def compared(spans, wait_ns, period_ns=1, variants="ab", **declared):
    """`spans(arm, position)` gives each sample's ticks."""
    pace, _ = comparison_paces(len(variants), 60, 0.01)
    starts = (1 << 60) + 1_000_003 * np.arange(len(pace.order)) ** 2
    ends = starts + [spans(arm % len(variants), at) for at, arm in enumerate(pace.order)]
    stamps = [starts, ends] if period_ns else []
    cpu = [[arm, 1, 1000, wait_ns] for arm in pace.order]
    table = np.column_stack([cpu, *stamps]).astype(np.uint64)
    timed = Timed(
        [TimedVariant(name, **declared) for name in variants],
        "gpu",
        0.01,
        pace.warmups,
        pace.blocks,
    )
    return ge.Comparison("", ge.Samples(table, timed, period_ns), timed, True)


def comparison(span_ticks, wait_ns, period_ns):
    return compared(lambda *_: span_ticks, wait_ns, period_ns).timing("a", "b")


@pytest.mark.parametrize("odd", [0, -5, 1 << 40])
def test_an_odd_timestamp_voids_the_timing_unless_it_is_in_a_warm_up(odd):
    def timing(position):
        return compared(
            lambda arm, at: odd if at == position else (arm + 1) * 10**6 + at, 10**7
        ).timing("a", "b")

    assert (timing(1).verdict, timing(50).verdict) == ("slower", "inconclusive")


def test_a_sweep_is_ranked_against_its_best_in_the_authors_unit():
    costs, noise = [3, 1.002, 2, 1], np.random.default_rng(1).normal(1e6, 2e3, 300)
    ranking = rank(
        compared(
            lambda arm, at: int(costs[arm] * noise[at]), 10**7, 1, "abcd", items=2e9, unit="FLOP"
        )
    )
    assert [(row.variant, row.among_best) for row in ranking.rows] == [
        ("d", True),
        ("b", True),
        ("c", False),
        ("a", False),
    ]
    assert [row.ratio for row in ranking.rows] == pytest.approx(sorted(costs), rel=0.002)
    assert ranking.rows[0].throughput.endswith(" TFLOP/s")
    assert ranking.sentence == "d leads 4 variants, but cannot be told from b"


@pytest.mark.parametrize(
    ("factor", "noise", "quantity", "sentence"),
    [
        (1.05, 0.02, "gpu", r"queue takes 1\.05 times as long as scan \(1\.04 to 1\.0[56]\)"),
        (
            0.04,
            0.002,
            "wall",
            r"queue takes 0\.0(399|400)\d times as long as scan by the wall clock \(.*",
        ),
        (1, 0.002, "gpu", r"queue takes as long as scan, to within 1% \(0\.99\d+ to 1\.00\d+\)"),
        (1, 0.2, "gpu", r"No verdict, too noisy: queue takes .* times as long as scan \(.*\)"),
    ],
)
def test_a_verdict_is_a_sentence(factor, noise, quantity, sentence):
    scan, queue = 1e6 * np.random.default_rng(2).lognormal(0, noise, (2, 60))
    timing = ge.judge_pairs("", {"scan": scan, "queue": factor * queue}, quantity=quantity)
    assert re.fullmatch(sentence, timing.sentence)


def test_times_of_an_unnamed_clock_are_not_called_gpu_times():
    assert ge.judge_pairs("", {"a": NOISE[0], "b": NOISE[1]}).quantity == "given"


@pytest.mark.parametrize(
    ("tick", "rounded_to", "most"), [(41.667, 1, 300), (52.083, 1, 300), (65536, 1000, 4)]
)
def test_the_clocks_step_survives_rounding(tick, rounded_to, most):
    random = np.random.default_rng(1)
    starts = random.integers(10**9, size=60)
    stamps = np.rint(
        tick * np.array([starts, starts + random.integers(most, size=60)]) / rounded_to
    )
    assert ge.clock_step(rounded_to * (stamps[1] - stamps[0])) == pytest.approx(tick, rel=0.02)


@given(st.integers(0, 1 << 30), st.sampled_from([1, 32, 1000]))
def test_no_step_is_imagined_in_a_fine_clock(seed, step):
    ticks = np.rint(np.random.default_rng(seed).normal(1e5, 3e3, 60))
    assert ge.clock_step(step * ticks) == step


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
    repeats = choose_repeats(
        lambda n: (n * kernel_ns // step * step, n * wall, step), 250e6, MOST_REPEATS
    )
    capped = repeats == MOST_REPEATS or (repeats + 1) * wall > 0.99 * 250e6
    assert repeats * kernel_ns >= 100 * step or capped
    assert repeats == 1 or repeats * wall <= 250e6


@given(st.integers(2, 9), st.integers(6, 100))
def test_every_round_has_each_variant_once_and_none_gains_by_following_itself(variants, rounds):
    pace, _ = comparison_paces(variants, rounds, 0.01)
    measured = np.array(pace.order[pace.warmups :])
    assert (np.sort(measured.reshape(rounds, variants) % variants) == np.arange(variants)).all()
    assert abs(np.sum(measured == 0) - np.sum(measured == variants)) <= 2 * max(pace.blocks)
    blocks = np.split(np.array(pace.order) % variants, pace.moves)[1:]
    assert [len(block) // variants for block in blocks] == pace.blocks
    if variants > 2:
        assert all(a != b for block in blocks for a, b in pairwise(block))
    else:
        assert all(abs(block[::2].sum() - block[1::2].sum()) <= 1 for block in blocks)
        again = [a for a, b in pairwise(measured % 2) if a == b]
        assert abs(again.count(0) - again.count(1)) <= 1
    assert not any({0, variants} <= set(block) for block in np.split(pace.order, pace.moves)[1:])


@pytest.mark.parametrize("ring", [2, 4, 6])
@pytest.mark.parametrize("slots_in_a_move", [0, 1])
def test_a_ring_of_slow_and_quick_command_buffers_favours_no_variant(ring, slots_in_a_move):
    def span(arm, position):
        slot = position + slots_in_a_move * ((position + 4) // 8)
        return 1_000_000 + 40_000 * (slot % ring % 2)

    timing = compared(span, 2_000_000).timing("a", "b")
    assert timing.ratio == pytest.approx(1, abs=0.001)


def test_if_the_first_variant_is_wrong_the_others_are_held_against_the_next():
    sweep = compared(lambda arm, at: 1_000_000 * (1 + arm) + 7 * at, 4_000_000, variants="abc")
    sweep.exclude({"a": "checks failed"})
    wrong, right = sweep.timings()
    assert wrong.sentence == "No verdict on a against b: checks failed for a"
    assert (right.verdict, right.ratio) == ("slower", pytest.approx(1.5, abs=0.001))
