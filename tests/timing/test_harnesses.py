import json

import numpy as np
import pytest

from gpu_evidence.errors import SetupError
from gpu_evidence.timing.ranking import rank
from gpu_evidence.timing.tables.judging import judge_conditions
from gpu_evidence.timing.tables.model import Choices
from gpu_evidence.timing.tables.reading import read_conditions


def samples(median, count=20):
    return np.random.default_rng(count).lognormal(np.log(median), 0.01, count).tolist()


def command(name, seconds, codes=(0,), **more):
    return {"command": name, "mean": 1, "times": samples(seconds), "exit_codes": codes, **more}


def repetitions(name, time, unit="ns", count=20):
    own = {"name": name, "run_name": name, "run_type": "iteration", "time_unit": unit}
    rows = [own | {"real_time": t, "cpu_time": 1000 / t} for t in samples(time, count)]
    spread = {"name": f"{name}_cv", "run_type": "aggregate", "real_time": float("nan")}
    return [*rows, own | spread]


def google(*benchmarks):
    return {"context": {}, "benchmarks": [row for rows in benchmarks for row in rows]}


def function(name, seconds, **params):
    param = "-".join(map(str, params.values())) or None
    return {
        "name": f"{name}[{param}]" if param else name,
        "group": None,
        "param": param,
        "params": params or None,
        "options": {"timer": "perf_counter"},
        "stats": {"mean": 1} | ({"data": samples(seconds)} if seconds else {}),
    }


def session(*tests):
    return {"machine_info": {}, "benchmarks": tests}


def judged(tmp_path, document, **options):
    text = document if isinstance(document, str) else json.dumps(document)
    (tmp_path / "t.json").write_text(text, "utf-16")
    return judge_conditions(read_conditions(tmp_path / "t.json", Choices(**options)), 0.01)


def results(tmp_path, document, **options):
    timings = [t for each in judged(tmp_path, document, **options) for t in each.timings()]
    return [
        (t.name, t.variants[-1].name, t.verdict, round(t.ratio, 1), t.quantity) for t in timings
    ]


def test_hyperfine_is_judged_by_the_wall_clock(tmp_path):
    document = {"results": [command("a", 0.2), command("b", 0.1)]}
    assert results(tmp_path, document) == [("all", "b", "faster", 0.5, "wall")]
    assert results(tmp_path, document, first="b") == [("all", "a", "slower", 2, "wall")]
    twice = {"results": [command("a", 0.1)] * 2}
    assert results(tmp_path, twice)[0][1] == "a #2"


@pytest.mark.parametrize(("code", "words"), [(127, "exit code 127"), (None, "a signal")])
def test_a_command_that_failed_loses_its_own_row(tmp_path, code, words):
    commands = [command("a", 0.2), command("b", 0.1), command("c", 0.001, [0, code])]
    (condition,) = judged(tmp_path, {"results": commands})
    assert [timing.verdict for timing in condition.timings()] == ["faster", "inconclusive"]
    assert f"1 of 2 runs ended with {words}" in condition.timings()[1].sentence
    assert rank(condition).sentence == "b is the fastest of 2; not ranked: c"


def test_only_benchmarks_with_the_same_parameters_are_compared(tmp_path):
    sizes = [(name, n, n * cost) for name, cost in (("a", 2), ("b", 1)) for n in (8, 64)]
    documents = [
        {"results": [command(f"{k} {n}", t, parameters={"n": str(n)}) for k, n, t in sizes]},
        google(*(repetitions(f"Sort/{k}/{n}/real_time", t) for k, n, t in sizes)),
        session(*(function(k, t, n=n) for k, n, t in sizes)),
        session(*(function("sort", t, how=k, n=n) for k, n, t in sizes)),
    ]
    for document in documents:
        found = results(tmp_path, document)
        assert [name.removeprefix("n=") for name, *_ in found] == ["8", "64"]
        assert {row[2:] for row in found} == {("faster", 0.5, "wall")}


def test_google_benchmark_units_and_clocks(tmp_path):
    document = google(repetitions("a", 2, "us"), repetitions("b", 1000, "ns", 15))
    assert results(tmp_path, document) == [("all", "b", "faster", 0.5, "wall")]
    short = google(repetitions("a", 0.8), repetitions("b", 0.4))
    assert results(tmp_path, short) == [("all", "b", "faster", 0.5, "wall")]
    assert results(tmp_path, short, time="cpu_time") == [("all", "b", "slower", 2, "given")]
    manual = google(repetitions("a/manual_time", 2), repetitions("b/manual_time", 1))
    assert results(tmp_path, manual)[0][-1] == "given"


def test_a_benchmark_that_reported_an_error_has_no_verdict(tmp_path):
    broken = [row | {"error_occurred": True, "error_message": "no"} for row in repetitions("b", 1)]
    (timing,) = judged(tmp_path, google(repetitions("a", 9), broken))[0].timings()
    assert (timing.ratio, timing.reason) == (None, "b failed: no")


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (google(*(repetitions(k, 5, count=0) for k in "ab")), "summaries.*aggregates_only"),
        (google(*(repetitions(k, 5, count=1) for k in "ab")), "one sample.*_repetitions"),
        (session(function("a", None), function("b", None)), "summaries.*--benchmark-save-data"),
        ({"results": [command("a", 1)]}, "nothing to compare 'a' with"),
        ({"results": [command("a", 1, [1]), command("b", 1, [1])]}, "every benchmark failed"),
        ({"results": [{"command": "a", "times": ["x"]}]}, r"Expected `float`.*times\[0\]"),
        ({"results": []}, "no benchmarks"),
        ([{"avg_ns": 1}], "not from hyperfine"),
        ('{"results": [', "line 1"),
    ],
)
def test_a_file_without_samples_gets_advice(tmp_path, document, words):
    with pytest.raises(SetupError, match=words):
        judged(tmp_path, document)
