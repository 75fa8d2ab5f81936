import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpu_evidence.errors import SetupError
from gpu_evidence.paths import BUNDLED_EXPERIMENTS
from gpu_evidence.timing.ranking import rank
from gpu_evidence.timing.tables.judging import judge_conditions
from gpu_evidence.timing.tables.model import Choices
from gpu_evidence.timing.tables.reading import read_conditions
from support import cli, expect

APPLE = BUNDLED_EXPERIMENTS / "wavefront/wavefront-apple-pairs.csv"
APPLE_TABLE = """
grouped/sequential 0 / 0 / 0.065536 0 / 0 / 0.072090 21, 20 9 14 7
grouped/permuted 0 / 0 / 0.072090 0 / 0 / 0.065536 26, 25 4 23 3
interleaved/sequential 0 / 0 / 0.065536 0 / 0 / 0.065536 25, 22 5 19 6
interleaved/permuted 0 / 0 / 0.137626 0 / 0 / 0.091750 25, 21 5 18 7
Clock step: 65536 ns
"""
CLEAN = "condition,a_ns,b_ns\nré,65536,1310720\nré,0,1500\n"


def read(tmp_path, data, **options):
    (tmp_path / "t.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_conditions(tmp_path / "t.csv", Choices(**options))


def times(tmp_path, data, **options):
    (condition,) = read(tmp_path, data, **options)
    return np.transpose(list(condition.times.values())).tolist()


def judged(tmp_path, data, **options):
    return judge_conditions(read(tmp_path, data, **options), 0.01)


def verdict(tmp_path, data, **options):
    (condition,) = judged(tmp_path, data, **options)
    (timing,) = condition.timings()
    return timing


def wide(header, *medians, rows=20, seed=0):
    values = np.random.default_rng(seed).lognormal(np.log(medians), 0.01, (rows, len(medians)))
    return header + "\n" + "".join(",".join(f"{v:.5f}" for v in row) + "\n" for row in values)


def test_the_apple_samples_give_the_published_table_and_no_winner(tmp_path):
    printed = " ".join(
        expect(cli(tmp_path, "timings", APPLE), 0, "No stable speed-up shown").split()
    )
    assert " ".join(APPLE_TABLE.split()) in printed
    timings = json.loads(expect(cli(tmp_path, "timings", APPLE, "--json"), 0))
    assert [t["name"] for t in timings] == [row.split()[0] for row in APPLE_TABLE.split("\n")[1:5]]
    assert {(t["verdict"], t["reason"], t["ratio"]) for t in timings} == {
        ("inconclusive", "clock too coarse", None)
    }


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        "a (µs),b (µs)\n65.536,1310.72\n0,1.5\n".encode("cp1252"),
        "sep=;\nMy timings;;\n\n" + CLEAN.replace(",", ";") + ";;\n\n",
        'Condition, A (ms), B [µs]\nx, 0.065536, "1,310.72"\nx, 0, 1.5\n',
        "order,a_ns,b_ns\n,65536,1310720\n,0,1500\n",
        "a_ms;b_us\n0,065536;1.310,72\n0;1,5\n",
        "a_ns;b_ns\n65.536;1.310.720\n0;1.500\n",
        "variant,time_ns\na,65536\nb,1310720\na,0\nb,1500\n",
        "Results, first try\nImpl;Time (µs)\na;65,536\na ;0\nb;1310,72\nb;1,5\n",
        "which,time,unit\na,65536,ns\nb,1310.72,us\na,0,s\nb,1.5,us\n",
        "a (ns/op),b_ns_per_op\n65536,1310720\n0,1500\n",
        "a_seconds,b_usec\n0.000065536,1310.72\n0,1.5\n",
        "start_ns,a_ns,b_ns,diff_ns,a_fps\n7,65536,1310720,-1,1\n9,0,1500,-1,1\n",
        "condition,a_ns,b_ns\nré,65536,1310720\nre\u0301 ,0,1500\n",
        "a_s,b_ns,\n6.5536E-05,1 310 720,\n0,1500,\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    assert times(tmp_path, data) == [[65536, 1310720], [0, 1500]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("a_ms;b_ms\n1,500;2,250\n", "line 2: '1,500' may have a decimal mark"),
        ("a_ms,b_ms\n1,2\n3,\n4,5\n", "line 3 has no b_ms"),
        ("pair,a_ms,b_ms\n1,1,2\n2,3,\n", "line 3 has no b_ms"),
        ("a_ms,b_ms\n1,\n3,\n", "line 2 has no b_ms"),
        ("variant,t_ms\na,1\nb,\n", "line 3 has no t_ms"),
        ("variant,t_ms\na,1\n,2\n", "line 3 has no variant"),
        ("variant,t_ms\na,1\nA ,2\n", "line 3: 'A' and 'a' differ only in case"),
        ("condition,a_ms,b_ms\nsmall,1,2\nSmall,1,2\n", "line 3: 'Small' and 'small' differ"),
        ("condition,a_ms,b_ms\nx,1,2\nx,1,2\nTotal,2,4\n", "line 4: 'Total' is a summary"),
        ("run,a_ms,b_ms\n1,1,2\n2,1,2\nMean,1,2\n", "line 4: 'Mean' is a summary"),
        ("variant,t_ms\na,1\na,1\nb,2\nb,2\na_mean,1\n", "line 6: 'a_mean' is a summary"),
        ("a_ms,b_ms\n" + "1,2\n" * 5 + "5,10\n", "line 7 is the sum of the rows above"),
        ("a_ms,b_ms\n1 ± 0.1,2 ± 0.1\n", "line 2: .* summaries, not samples"),
        ("variant,run,t_ms\na,1,1\nb,1,1\na,1,2\n", "line 4 repeats the run"),
        ("variant,pair,t_ms\na,1,1\nb,1,1\na,2,2\n", "do not have the same values of pair"),
        ("variant,n,t_ms\n" + "a,8,1\na,64,9\nb,8,1\n" * 3, "--condition 'n'"),
        ("variant,upload_ms,sort_ms\na,1,2\nb,1,2\n", "Choose one with --time"),
        ("variant,t_ms\na,n/a\nb,2\n", "line 2: 'n/a' is not a number"),
        ("variant,t_ms\na,1\na.,2\n", "line 3: 'a.' and 'a' differ only"),
        ("variant,time\na,1\nb,2\n", "give one with --unit"),
        ("run,time_ms\n1,1\n2,2\n", "--variant"),
        ("Title\n\na_ms,b_ms\n1,2\n3,#N/A\n", "line 5: '#N/A' is not a number"),
        ("a_ms,b_ms\n1,-2\n", "line 2: -2 in b_ms cannot be a duration"),
        ("a_ms,b_ms\n1,1e999\n", "cannot be a duration"),
        ("a_ms,b_ms\n1,5,2,5\n", "line 2"),
        ("pair,a_ms,b_ms\n1,1,2\n1,1,2\n", "line 3 repeats the pair"),
        ("pair,a_ms,b_ms\n1,1,2\n2,1,2\nTotal,2,4\n", "line 4: 'Total' is a summary"),
        ("pair,a_ms,b_ms\n1,1,2\n2,1,2\nGesamt,2,4\n", "line 4: 'Gesamt' is not a pair"),
        ("a,b\n1,2\n", "no header with two time columns"),
        ("a_ms,b_ms\n", "no rows"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_doubtful_table_gets_a_message(tmp_path, data, words):
    with pytest.raises(SetupError, match=words):
        times(tmp_path, data)


def test_options_settle_what_the_file_leaves_open(tmp_path):
    options = {"first": "New", "second": "old", "unit": "us", "decimal": ","}
    assert times(tmp_path, "old;new\n1,500;2,250\n", **options) == [[2250, 1500]]


@given(
    st.sampled_from(["a_ms,b_ms\n", "variant,t_s\n", "pair;a_s;b_s\n"]),
    st.text('0123456789,;."\t\r\n -ex_\x00', max_size=40),
)
def test_any_text_gives_times_or_a_message(tmp_path_factory, header, text):
    try:
        conditions = judged(tmp_path_factory.getbasetemp(), header + text)
    except SetupError:
        return
    for each in conditions:
        assert all(0 <= time < np.inf for ns in each.condition.times.values() for time in ns)
        assert all(timing.sentence for timing in each.timings())


@pytest.mark.parametrize(
    ("words", "headers"),
    [
        (
            "summaries, not samples",
            "avg_ns,stddev_ns|mean_ms,median_ms|min (ms),max (ms)|p50_us,p95_us|time_ms,± (ms)"
            "|old_mean_ms,new_mean_ms|a_ms,a_std_ms|time_ms,stdev|mean,stddev|t_ms,Std Dev (ms)"
            "|gpu_time_avg_ms,gpu_time_max_ms|time_ms,error_ms|time_ms,+/- ms",
        ),
        (
            "is a rate",
            "old_tok_s,new_tok_s|old_fps,new_fps|old (ops/s),new (ops/s)|a GB/s,b GB/s"
            "|a_gb_s,b_gb_s|a_items_per_s,b_items_per_s|a_rays_per_ms,b_rays_per_ms"
            "|tok/s (a),tok/s (b)|a_gflops,b_gflops|a [Hz],b [Hz]|throughput_a,throughput_b",
        ),
        ("may be a rate", "a_rays_s,b_rays_s|a_frame_s,b_frame_s|a_widgets_s,b_widgets_s"),
        (
            "two clocks",
            "real_time,cpu_time|real_time_ns,cpu_time_ns|sort_gpu_ms,sort_wall_ms|user_s,sys_s"
            "|time_ms,gpu_ms|a_ms,a_us|kernel_ms,total_ms",
        ),
        ("points in time", "start_ns,end_ns"),
    ],
)
def test_what_is_not_a_pair_of_times_is_refused(tmp_path, words, headers):
    for header in headers.split("|"):
        with pytest.raises(SetupError, match=words):
            read(tmp_path, wide(header, 10, 5))
        if words.endswith("rate"):
            timing = verdict(tmp_path, wide(header, 10, 5), rates=True)
            assert (timing.verdict, round(timing.ratio, 1)) == ("slower", 2), header


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("a_s,b_s", {}),
        ("std_sort_ms,radix_ms", {}),
        ("old_max_pool_ms,new_max_pool_ms", {}),
        ("old_gpu_ms,new_gpu_ms", {}),
        ("old_cold_start_ms,new_cold_start_ms", {}),
        ("row_s,column_s", {}),
        ("a_frames (s),b_frames (s)", {}),
        ("a_frames_s,b_frames_s", {"unit": "s"}),
        ("cpu_ms,gpu_ms", {"first": "cpu_ms", "second": "gpu_ms"}),
        ("a_mean_ms,b_mean_ms", {"first": "a_mean_ms", "second": "b_mean_ms"}),
    ],
)
def test_times_whose_names_resemble_those_are_judged(tmp_path, header, options):
    timing = verdict(tmp_path, wide(header, 10, 5), **options)
    assert (timing.verdict, timing.quantity) == ("faster", "given")


@pytest.mark.parametrize(
    ("header", "options", "words"),
    [
        ("avg_ns,stddev_ns", {}, "is a spread"),
        ("a_fps,b_fps", {"unit": "s"}, "is a rate"),
        ("a GB/s,b MB/s", {"rates": True}, "not in one unit"),
        ("a_ms,b_ms", {"rates": True}, "is a time"),
    ],
)
def test_naming_the_columns_does_not_turn_them_into_times(tmp_path, header, options, words):
    first, second = header.split(",")
    with pytest.raises(SetupError, match=words):
        read(tmp_path, wide(header, 10, 5), first=first, second=second, **options)


def test_rates_that_differ_in_their_last_digit_only_have_no_winner(tmp_path):
    assert verdict(tmp_path, "a_fps,b_fps\n" + "30,31\n" * 20, rates=True).verdict == "inconclusive"


def test_a_long_table_is_paired_only_where_it_shows_pairs(tmp_path):
    turns = [f"{name},{run},{run + 1}\n" for run in range(4) for name in "ab"]
    apart = "".join(sorted(turns, key=lambda row: (row[0], row[0] == "b" and -int(row[2]))))
    assert read(tmp_path, "variant,run,t_ns\n" + "".join(turns))[0].paired
    assert not read(tmp_path, "variant,run,t_ns\n" + "".join(turns), unpaired=True)[0].paired
    assert not read(tmp_path, "variant,run,t_ns\n" + apart)[0].paired
    assert times(tmp_path, "variant,pair,t_ns\n" + apart) == [[1, 1], [2, 2], [3, 3], [4, 4]]


def test_every_condition_has_the_same_baseline(tmp_path):
    table = "n,gpu,variant,t_ns\n8,x,a,1\n8,x,b,2\n9,x,b,3\n9,x,a,4\n"
    for first, order in ((None, ["a", "b"]), ("b", ["b", "a"])):
        conditions = read(tmp_path, table, condition=("n", "gpu"), first=first)
        assert {c.name: list(c.times) for c in conditions} == {"8, x": order, "9, x": order}


def test_columns_of_unequal_length_are_unpaired_and_lose_no_sample(tmp_path):
    table = wide("old_wall_ms,new_wall_ms", 12, 10) + "12.1,\n11.9\n"
    (condition,) = read(tmp_path, table)
    assert [len(ns) for ns in condition.times.values()] == [22, 20]
    timing = verdict(tmp_path, table)
    assert (timing.verdict, timing.quantity) == ("faster", "wall")
    assert "by the wall clock" in timing.sentence
    assert "not paired" in timing.note


def test_a_column_of_zeros_is_named(tmp_path):
    assert verdict(tmp_path, "a_ns,b_ns\n" + "501,0\n499,0\n" * 5).reason == "b is all zeros"


def test_a_sweep_is_ranked(tmp_path):
    table = wide("a_ms,b_ms,c_ms,d_ms", 12, 10, 10, 15)
    rows = rank(judged(tmp_path, table)[0]).rows
    assert {row.variant for row in rows if row.among_best} == {"b", "c"}
    assert [row.variant for row in rows[2:]] == ["a", "d"]
    expect(cli(tmp_path, "timings", "t.csv"), 0, "cannot be told from", "times as long as a")
    printed = expect(cli(tmp_path, "timings", "t.csv", "--json", "--rankings"), 0)
    assert [row["variant"] for row in json.loads(printed)[0]["rows"]] == [r.variant for r in rows]


def test_accented_names_survive_an_ascii_locale(tmp_path):
    read(tmp_path, wide("naïve_ms,rusé_ms", 10, 5) + "10,\n")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (timing,) = json.loads(expect(cli(tmp_path, "timings", "t.csv", "--json", env=env), 0))
    assert timing["sentence"].startswith("rusé takes 0.5")
    expect(cli(tmp_path, "timings", "t.csv", env=env), 0, "so it is faster")
