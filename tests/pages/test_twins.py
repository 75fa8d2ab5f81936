"""What a page computes without Python comes out as it does in Python."""

import math
import sys
import zlib
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.evidence.record import Adapter, CaseRecord, GpuError, Record, Timed, TimedVariant
from gpu_evidence.experiment.loader import PACKAGE
from gpu_evidence.judge.export.checks_file import checks_file
from gpu_evidence.judge.saved import read_run
from gpu_evidence.paths import LIBRARY
from gpu_evidence.program.compiler import compile_plan
from gpu_evidence.timing.protocol import PROBE_ORDER, comparison_paces
from support import ROOT, read

VERDICT = """async (text) => {
  const { TYPES } = await import("/player/arrays.js");
  const { readChecks } = await import("/verdict/checks.js");
  const { verdictOf } = await import("/verdict/verdict.js");
  const [record, listed, checks] = JSON.parse(text);
  const all = await (await fetch("/bytes")).arrayBuffer();
  const bytes = (range) => all.slice(...range);
  const results = record.cases.map(({ name }) => ({
    name,
    arrays: new Map(listed[name].map(([read, dtype, shape, range]) =>
      [read, { dtype, shape, data: new TYPES[dtype](bytes(range)) }])),
  }));
  const exported = readChecks(bytes(checks));
  return verdictOf({ ...record, program: exported.program }, results, exported);
}"""


@pytest.fixture(scope="module")
def verdict_in_page(browser):
    folder = LIBRARY / "page"
    site = {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*.js")}

    def placed(data):
        site["bytes"] += data
        return len(site["bytes"]) - len(data), len(site["bytes"])

    def verdict(run, checks):
        site["bytes"] = bytearray()
        listed = {
            case.name: [
                [key.removeprefix(f"{case.name}/"), a.dtype.name, a.shape, placed(a.tobytes())]
                for key, a in run.arrays.items()
                if key.startswith(f"{case.name}/")
            ]
            for case in run.record.cases
        }
        given = run.record, listed, placed(zlib.decompress(checks))
        return page.evaluate(VERDICT, msgspec.json.encode(given).decode())

    with serving(site) as address, browser.new_page() as page:
        page.goto(f"{address}/verdict/verdict.js")
        yield verdict


def run_of(arrays, software=False, **case):
    adapter = Adapter("some", software)
    common = {"experiment": "e", "sources": "", "scale": "quick", "timestamp_period_ns": 1}
    record = Record(backend="browser", adapter=adapter, cases=[CaseRecord("c", **case)], **common)
    return ge.Run(record, {f"c/{name}": array for name, array in arrays.items()})


def exported(judge, dtype="float32", **options):
    reads = [ge.Read(name, ge.Buffer(96), dtype, (4, 6)) for name in "xy"]
    program = compile_plan(ge.Plan([ge.Case("c", reads)]), "e", "quick", Path.cwd())
    with mock.patch.dict(sys.modules, {f"{PACKAGE}twins": sys.modules[__name__]}):
        return checks_file(lambda run: judge(run["c"]["x"], run["c"]["y"]), program, **options)


def assigned(x, y):
    result = x.copy()
    result[1:3, ::2] = y[:2, :3]
    return result


STEPS = [
    lambda x, y: x[::-1] + y,
    lambda x, y: x - y[0] * 2,
    lambda x, y: np.abs(x - y[:, :1]) / 3,
    lambda x, y: np.asarray(x, np.float64).T.reshape(4, 6),
    lambda x, y: np.where(x > y, x, 1),
    lambda x, y: x - x.mean(axis=0),
    lambda x, y: x * np.std(y, axis=1, keepdims=True, ddof=1),
    lambda x, y: np.sort(x) + np.max(y) - np.median(y),
    lambda x, y: np.roll(x, 1, axis=1).clip(2, 50),
    lambda x, y: np.vstack([x[:1], *np.split(y, [1, 3])[1:]]),
    lambda x, y: np.pad(np.diff(x), ((0, 0), (1, 0))),
    lambda x, y: x @ np.arange(36).reshape(6, 6) / np.linalg.norm(y),
    lambda x, y: np.array([row[[0, 0, 5, 4, 3, 2]] for row in x]),
    lambda x, y: x + np.count_nonzero((x < 9) | ~(y > 20), axis=0) + (x == y).any(),
    lambda x, y: np.sqrt(np.hypot(x, y)).astype(np.int64) + np.float32(0),
    assigned,
]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=4),
    st.sampled_from(["float32", "uint8", "int32"]),
    st.integers(0, 99),
)
def test_numpy_code_gives_the_same_values_in_the_page(verdict_in_page, steps, dtype, seed):
    def computed(x, y):
        for step in steps:
            x = step(x, y)
        return x

    x, y = np.random.default_rng(seed).uniform(1, 99, (2, 4, 6)).astype(dtype)
    right = computed(x, y).astype(np.float64)
    limit = 1e-4 * np.abs(right).max() + 1e-3
    wrong = right + 2 * limit * (np.arange(24) == seed % 24).reshape(4, 6)

    def judge(x, y):
        yield ge.close("right", computed(x, y), right, limit, "rounding")
        yield ge.close("wrong", computed(x, y), wrong, limit, "rounding")

    found = verdict_in_page(run_of({"x": x, "y": y}), exported(judge, dtype))
    checks = {check["name"]: check for check in found["checks"]}
    assert checks["right"]["passed"], checks["right"]
    row, column = divmod(seed % 24, 6)
    assert checks["wrong"]["detail"].startswith(f"1 of 24 differ; first at [{row}, {column}]")


def test_a_check_that_the_page_could_get_wrong_is_counted_and_left_out(verdict_in_page):
    def judge(x, y):
        sound = ge.at_least("sound", x, 0, "")
        yield sound
        yield ge.at_most("through math", x, math.sqrt(y.max()), "")
        yield ge.at_least("by a branch", x, 0 if y.min() > 0 else 1, "")
        yield ge.at_least("by a mask", x[y < 500], 0, "")
        yield ge.equal("by an index", np.arange(200)[y.astype(int)], x, "")
        yield ge.at_least("no rule", np.cumsum(x), 0, "")
        yield ge.Check("by hand", True, 0, 0, "")
        yield ge.all_of("in part", [sound, ge.Check("by hand", True, 0, 0, "")])
        yield ge.at_least("too deep", sum([y] * 2000, x), 0, "")
        whole = x.copy()
        whole[0][0] = -1
        yield ge.at_least("through a view", whole, 0, "")

    x = np.ones((4, 6), np.float32)
    found = verdict_in_page(run_of({"x": x, "y": x}), exported(judge))
    assert found["verdict"] == "pass"
    assert found["notApplied"] == [check.name for check in judge(x, x)][1:]
    found = verdict_in_page(run_of({"x": -x, "y": x}), exported(judge))
    assert [check["name"] for check in found["checks"] if not check["passed"]] == [
        "sound",
        "in part",
    ]


RIGHT = np.linspace(200, 300, 24, dtype=np.float32).reshape(4, 6)


def usual_judge(x, y):
    error = np.abs(x - RIGHT)
    yield ge.at_most("float", float(error.max()) / float(RIGHT.max()), 1e-4, "")
    yield ge.at_most("max", max(row.max().item() for row in error), 0.01, "")
    yield ge.equal("int", int(x[0, 0]), 200, "")
    yield ge.holds("bool", bool(np.all(error < 0.01)), "")
    yield ge.holds("all", all(np.allclose(a, b) for a, b in zip(x, RIGHT, strict=True)), "")
    yield ge.holds("array_equal", np.array_equal(x.astype(int), RIGHT.astype(int)), "")
    yield ge.holds("a weak scalar", x * 0.1 == RIGHT * 0.1, "")
    yield ge.equal("half", x.astype(np.float16), RIGHT.astype(np.float16), "")
    yield ge.close("dot", np.dot(x[0], np.ones(6, float)), RIGHT[0].sum(), 0.01, "")
    yield ge.at_most("masked", np.where(RIGHT > 250, -np.inf, error), 0.01, "")
    yield ge.equal("infinite", np.where(error < 1, np.inf, 0), np.inf, "")


@pytest.mark.parametrize("error", [0, 2])
def test_usual_judges_are_applied_whole(verdict_in_page, error):
    x = RIGHT + np.float32(error) * (RIGHT == 200)
    found = verdict_in_page(run_of({"x": x, "y": x}), exported(usual_judge))
    wanted = {check.name: check.passed for check in usual_judge(x, x)}
    assert set(wanted.values()) == {not error}
    assert wanted.items() <= {c["name"]: c["passed"] for c in found["checks"]}.items()
    assert (found["notApplied"], found["mayBeMore"]) == ([], False)


@pytest.mark.parametrize("expected", [0, 0.3, -1, np.nextafter(np.float32(1024), 0), 1024])
def test_a_limit_in_ulps_of_a_readback_is_the_same_in_the_page(verdict_in_page, expected):
    def judge(x, y):
        yield ge.close("steps", x, y, ge.ulps(3), "")

    y = np.full((4, 6), expected, np.float32)
    x = np.nextafter(y, np.float32(np.inf))
    (wanted,) = judge(x, y)
    found = verdict_in_page(run_of({"x": x, "y": y}), exported(judge))["checks"][-1]
    assert (found["name"], found["limit"]) == ("steps", wanted.limit)


def choosing_judge(x, y):
    """Made-up readbacks are far from both candidates, and always nearer to the first."""
    candidates = [RIGHT, RIGHT + 100]

    def both(name):
        return [ge.close(name, x, candidate, 0.01, "") for candidate in candidates]

    def against(name, is_second):
        return ge.close(name, x, candidates[1] if is_second else RIGHT, 0.01, "")

    first, second = both("passed")
    yield second if second.passed else first
    yield max(both("key"), key=lambda check: check.passed)
    yield min(both("observed"), key=lambda check: check.observed)
    yield against("allclose", np.allclose(x, candidates[1]))
    yield against("float", float(x.min()) > 290)
    yield against("math", math.sqrt(x.min()) > 17)
    yield against("two conditions", x.min() > 290 and not x.max() > 500)
    yield against("pandas", pd.Series(np.asanyarray(x).ravel()).min() > 290)
    nearest = np.argmin([np.abs(x - candidate).max() for candidate in candidates])
    yield ge.close("argmin", x, candidates[nearest], 0.01, "")
    wide = x.astype(np.int64)
    yield ge.equal("over 53 bits", (wide**7 + 1) - wide**7, 1, "")
    yield ge.at_least("wraps", wide.astype(np.uint64) - 1000, 1000, "")
    yield ge.equal("last bits", np.exp(x / 70), np.exp(candidates[1] / 70), "")


def test_a_judge_that_chooses_gets_no_false_verdict(verdict_in_page):
    x = RIGHT + 100
    assert all(check.passed for check in choosing_judge(x, x))
    found = verdict_in_page(run_of({"x": x, "y": x}), exported(choosing_judge))
    assert [check["name"] for check in found["checks"] if not check["passed"]] == []


def walks_for_ever(x):
    while x[0, 0] != 1000:
        pass


def spins(x):
    while True:
        pass


@pytest.mark.parametrize(
    "mishap",
    [
        walks_for_ever,
        spins,
        lambda x: Path("saved").write_text(str(x)),
        lambda x: np.testing.assert_allclose(x, RIGHT),
    ],
)
def test_a_rehearsal_ends_and_leaves_no_trace(
    verdict_in_page, mishap, tmp_path, monkeypatch, capsys
):
    def judge(x, y):
        print(x.max())
        yield ge.at_least("before", x, 0, f"see {tmp_path}/notes.txt")
        yield ge.at_least("quoting", x, 0, f"the least is {x.min():.3f}")
        mishap(x)
        yield ge.at_least("after", x, 0, "")

    monkeypatch.chdir(tmp_path)
    checks = exported(judge, seconds=0.5, reference_failures=["closed form"])
    found = verdict_in_page(run_of({"x": RIGHT, "y": RIGHT}), checks)
    reasons = {check["name"]: check["reason"] for check in found["checks"]}
    assert (reasons["before"], found["mayBeMore"]) == ("see <path>", True)
    assert "least" not in reasons["quoting"]
    assert [c["name"] for c in found["checks"] if not c["passed"]] == ["reference holds"]
    assert (capsys.readouterr().out, list(tmp_path.iterdir())) == ("", [])


@settings(max_examples=80)
@given(
    costs=st.lists(st.sampled_from([1, 1.004, 1.012, 1.03, 2]), min_size=1, max_size=3),
    rounds=st.sampled_from([6, 8, 31, 90]),
    noise=st.sampled_from([0.002, 0.02, 0.2]),
    step=st.sampled_from([32, 65536]),
    oddity=st.sampled_from(["", "", "", "twin", "zero", "too long", "unequal", "encode", "none"]),
    software=st.booleans(),
)
def test_timings_end_in_the_same_sentences(
    verdict_in_page, costs, rounds, noise, step, oddity, software
):
    random, names = np.random.default_rng(rounds), "abc"[: len(costs)]
    pace, _ = comparison_paces(len(costs), rounds, 0.01)

    def table(arms, cost_of):
        spans = 3e6 * np.array(cost_of)[arms] * np.exp(noise * random.standard_normal(len(arms)))
        if oddity == "zero":
            spans[-1] = 0
        starts = 1e9 + np.cumsum(random.uniform(2e7, 3e7, len(arms)))
        first, last = starts // step * step, (starts + spans) // step * step
        wait = spans / 2 if oddity == "too long" else spans + 1e5
        encode = spans // 5000 * 5000 if oddity == "encode" else 0 * spans + 5000
        stamps = [] if oddity in ("encode", "none") else [first, last]
        return np.column_stack([arms, [10] * len(arms), encode, wait, *stamps]).astype(np.uint64)

    arrays = {"t": table(pace.order, [*costs, costs[0] * (1.1 if oddity == "twin" else 1)])}
    if oddity == "unequal":
        arrays["t:probes"] = table(PROBE_ORDER, [3, 1])
    arrays |= dict.fromkeys("xy", np.ones((4, 6), np.float32))
    quantity = "encode" if oddity == "encode" else "gpu"
    variants = list(map(TimedVariant, names))
    timed = Timed(variants, quantity, 0.01, pace.warmups, pace.blocks, {"a": "its buffer"})
    run = run_of(arrays, software, timed={"t": timed})
    found = verdict_in_page(run, exported(lambda x, y: [ge.equal("same", x, y, "")]))
    wanted = run["c"].comparison("t").timings()
    assert [(t["name"], t["sentence"]) for t in found["timings"]] == [
        (t.name, t.sentence) for t in wanted
    ]


def test_a_wrong_or_refused_variant_loses_only_its_own_sentence(verdict_in_page):
    names = ["a", "wrong", "refused", "b"]
    reads = [ge.Read(f"t/{name}/y", ge.Buffer(4), "uint32") for name in names]
    program = compile_plan(ge.Plan([ge.Case("c", reads)]), "e", "quick", Path.cwd())
    checks = checks_file(
        lambda run: (ge.equal(name, run["c"][f"t/{name}/y"], 7, "") for name in names), program
    )
    pace, _ = comparison_paces(len(names), 30, 0.01)
    rows = [[arm, 1, 0, 9e6, 0, 1e6 * (1 + arm % 4) + i] for i, arm in enumerate(pace.order)]
    arrays = {f"t/{name}/y": np.uint32([7 if len(name) == 1 else 0]) for name in names}
    timed = Timed(list(map(TimedVariant, names)), "gpu", 0.01, pace.warmups, pace.blocks)
    timed.refused["refused"] = "too wide"
    errors = [GpuError("GPUValidationError", "too wide")]
    run = run_of(arrays | {"t": np.uint64(rows)}, timed={"t": timed}, errors=errors)
    found = verdict_in_page(run, checks)
    assert [c["name"] for c in found["checks"] if not c["passed"]] == ["no errors", "wrong"]
    comparison = run["c"].comparison("t")
    comparison.exclude({"wrong": "checks failed"})
    sentences = [timing["sentence"] for timing in found["timings"]]
    assert sentences == [timing.sentence for timing in comparison.timings()]
    assert sentences[-1].startswith("b takes 4.00 times")


@pytest.mark.parametrize("name", sorted(p.name for p in (ROOT / "evidence/reference").iterdir()))
def test_the_page_passes_what_real_gpus_gave(verdict_in_page, name):
    runs = list(ROOT.glob(f"evidence/runs/chrome-*/{name}"))
    assert runs
    for folder in runs:
        run, summary = read_run(folder), read(folder / "summary.json")
        reference = ROOT / "evidence/reference" / name / run.record.scale.replace("quick", "")
        found = verdict_in_page(run, (reference / "checks.bin").read_bytes())
        assert [check for check in found["checks"] if not check["passed"]] == []
        assert (found["verdict"], found["mayBeMore"]) == ("pass", False)
        sentences = {timing["name"]: timing["sentence"] for timing in summary["timings"]}
        for timing in found["timings"]:
            assert sentences[timing["name"]].startswith(timing["sentence"])
