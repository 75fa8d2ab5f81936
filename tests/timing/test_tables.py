import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpu_evidence.errors import SetupError
from gpu_evidence.paths import BUNDLED_EXPERIMENTS
from gpu_evidence.timing.table import Columns, read_pairs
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


def times(tmp_path, data, **options):
    (tmp_path / "t.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    rows = read_pairs(tmp_path / "t.csv", options.pop("named", Columns()), **options).rows
    return rows[["first", "second"]].to_numpy().tolist()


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
        "a_s,b_ns,\n6.5536E-05,1 310 720,\n0,1500,\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    assert times(tmp_path, data) == [[65536, 1310720], [0, 1500]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("a_ms;b_ms\n1,500;2,250\n", "line 2: '1,500' may have a decimal mark"),
        ("a_ms,b_ms\n1,2\n3,\n", "line 3 has no b_ms"),
        ("Title\n\na_ms,b_ms\n1,2\n3,#N/A\n", "line 5: '#N/A' is not a number"),
        ("a_ms,b_ms\n1,-2\n", "line 2: -2 in b_ms cannot be a duration"),
        ("a_ms,b_ms\n1,1e999\n", "cannot be a duration"),
        ("a_ms,b_ms\n1,5,2,5\n", "line 2"),
        ("a_ms,b_ms,c_ms\n1,2,3\n", "--first and --second"),
        ("pair,a_ms,b_ms\n1,1,2\n1,1,2\n", "line 3 repeats the pair"),
        ("pair,a_ms,b_ms\n1,1,2\n2,1,2\nTotal,2,4\n", "line 4: 'Total' is not a pair"),
        ("a,b\n1,2\n", "no header with two time columns"),
        ("a_ms,b_ms\n", "no rows"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_doubtful_table_gets_a_message(tmp_path, data, words):
    with pytest.raises(SetupError, match=words):
        times(tmp_path, data)


def test_options_settle_what_the_file_leaves_open(tmp_path):
    options = {"named": Columns("New", "old"), "unit": "us", "decimal": ","}
    assert times(tmp_path, "old;new\n1,500;2,250\n", **options) == [[2250, 1500]]


@given(st.text('0123456789,;."\t\r\n -ex_\x00', max_size=40))
def test_any_text_gives_times_or_a_message(tmp_path_factory, text):
    try:
        rows = times(tmp_path_factory.getbasetemp(), "a_ms,b_ms\n" + text)
    except SetupError:
        return
    assert all(0 <= time < float("inf") for row in rows for time in row)
