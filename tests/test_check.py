"""The quick loop: `gpu-evidence check`, `ge.check` and `ge.play`."""

import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest

import gpu_evidence.api as ge
from support import ENVIRONMENT, cli, edit, expect, snapshot

BUG = ("sum * x[id.x] + 1.0", "sum * x[id.x] - 1.0")
# lavapipe ends every loop by itself, so tests that need this take SwiftShader.
ENDLESS = ("k++) {\n    sum = sum", "k *= 2u) {\n    sum = sum")
KERNEL = """override add = 1u;
@group(0) @binding(0) var<storage, read_write> n: u32;
@compute @workgroup_size(1) fn main() { n += add; }"""


@pytest.fixture
def poly(tmp_path):
    expect(cli(tmp_path, "new", "poly"), 0)
    return tmp_path / "poly"


def adding(amount):
    n, kernel = ge.Buffer(4), ge.ComputePipeline(ge.Shader(code=KERNEL), constants={"add": amount})
    return [ge.Dispatch(kernel, {0: n}, 1), ge.Read("n", n, "uint32")]


def sweep(judge):
    """Each case should give 1, and `wrong` does not."""
    cases = [ge.Case(name, adding(n)) for name, n in {"a": 1, "wrong": 2, "b": 1}.items()]
    return ge.Experiment(reference=lambda scale: {}, plan=lambda _: ge.Plan(cases), judge=judge)


def test_the_command_gives_a_verdict_and_leaves_nothing_on_disk(poly):
    before = snapshot(poly.parent)
    expect(cli(poly, "check", "."), 0, "poly on wgpu-", ": pass", "Horner's rule is within")
    assert snapshot(poly.parent) == before
    edit(poly / "polynomial.wgsl", *BUG)
    expect(cli(poly.parent, "check", "poly/polynomial.wgsl"), 1, "FAIL horner/values: 16384 of")
    expect(cli(poly, "check", ".", "--case", "missing_term"), 0, "1 of 1 planted bugs")
    expect(cli(poly, "check", ".", "--case", "polynomal"), 2, "Did you mean 'polynomial'")
    expect(cli(poly, "check", ".", "--backend", "wpgu"), 2, "Did you mean 'wgpu'")
    expect(cli(poly.parent, "check", "."), 2, "Name one of those inside it: poly")


def test_a_shader_that_does_not_compile_is_the_one_failure_shown(poly):
    edit(poly / "polynomial.wgsl", BUG[0], "sum * misspelt")
    said = repr(ge.check(poly))
    assert said.count("FAIL") == 1
    assert "poly/polynomial.wgsl:" in said
    assert said.endswith("with the same error")


def test_a_second_call_sees_every_edit(poly, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "authors_own.py").write_text("COUNT = 1 << 14")
    edit(poly / "experiment.py", "COUNT = 1 << 14", "from authors_own import COUNT")
    summary = ge.check(poly)
    assert (summary.verdict, summary.timings) == ("pass", [])
    assert summary.figures["horner_error"] < 1e-5
    edit(poly / "polynomial.wgsl", *BUG)
    (tmp_path / "authors_own.py").write_text("COUNT = 64")
    summary = ge.check(str(poly))
    assert not summary
    assert "horner/values: 64 of 64 differ" in repr(summary)
    edit(poly / "experiment.py", "np.arange(COUNT)", "exit(0)")
    with pytest.raises(ge.SetupError, match=r"poly/experiment.py:\d+: sys.exit\(0\)"):
        ge.check(poly)


def test_the_browser_can_check_too(poly):
    summary = ge.check(poly, backend=["chrome", "wgpu"], adapter="software")
    assert summary
    assert [name.partition("-")[0] for name in summary.targets] == ["reference", "chrome", "wgpu"]


def in_turn(reference, run):
    for name in ("a", "wrong", "b"):
        n = run[name]["n"]
        yield ge.equal(f"{name}/value", n, 1, "exact")
        yield ge.holds(f"{name}/small", n < 2, "exact")


def all_at_once(reference, run):
    values = {name: run[name]["n"] for name in ("a", "wrong", "b")}
    for name, n in values.items():
        yield ge.equal(name, n, 1, "exact")


def indexing(reference, run):
    for name in ("a", "b", "wrong"):
        table = {1: True} if name != "wrong" else {2: False}
        yield ge.holds(name, table[int(run[name]["n"][0])], "a stand-in makes this judge raise")


@pytest.mark.parametrize("judge", [in_turn, all_at_once, indexing])
def test_one_case_is_judged_whatever_the_others_do(judge):
    passed = {
        name: bool(ge.check(sweep(judge), case=name, backend="wgpu"))
        for name in ("a", "wrong", "b")
    }
    assert passed == {"a": True, "wrong": False, "b": True}


def test_a_case_that_no_check_rests_on_alone_does_not_pass():
    def together(reference, run):
        yield ge.equal("same", run["a"]["n"], run["b"]["n"], "exact")

    assert "no check rests on a alone" in repr(ge.check(sweep(together), case="a", backend="wgpu"))
    assert ge.check(sweep(together), case=["a", "b"], backend="wgpu")


def test_play_returns_readbacks_and_raises_what_webgpu_refuses():
    assert ge.play(adding(7))["n"].tolist() == [7]
    assert ge.play(ge.Plan([ge.Case("c", adding(3))]))["c"]["n"].tolist() == [3]
    too_many = [replace(adding(1)[0], workgroups=70000)]
    assert ge.play([ge.ExpectError("e", too_many)]) == {"e": "GPUValidationError"}
    with pytest.raises(ge.PlayError, match=r"test_check.py:\d+ GPUValidationError"):
        ge.play(too_many)
    with pytest.raises(ge.PlayError, match="needs maxBindGroups 9999"):
        ge.play(adding(1), limits={"maxBindGroups": 9999})


def test_play_on_strict_raises_what_it_finds():
    dispatch, read = adding(1)
    assert ge.play([dispatch, read], backend="strict")["n"].tolist() == [1]
    with pytest.raises(ge.PlayError, match=r"test_check.py:\d+: race: .* `n`"):
        ge.play([replace(dispatch, workgroups=2), read], backend="strict")


def test_no_argument_is_dropped_without_a_word():
    with pytest.raises(ge.SetupError, match="one backend at a time"):
        ge.play(adding(1), backend="wgpu,strict")
    with pytest.raises(ge.SetupError, match="to the Case that needs them"):
        ge.play(ge.Case("c", adding(1)), features=["shader-f16"])
    with pytest.raises(ge.SetupError, match="an Experiment, not Plan"):
        ge.check(ge.Plan([]))


def test_strict_stays_at_the_quick_scale_unless_it_is_named(poly):
    def backends(**options):
        targets = ge.check(poly, scale="full", **options).targets
        return [name.partition("-")[0] for name in targets]

    assert backends() == ["reference", "wgpu"]
    assert backends(backend="wgpu,strict") == ["reference", "wgpu", "strict"]


def test_a_shader_file_is_found_beside_the_script_that_names_it(tmp_path):
    (tmp_path / "add.wgsl").write_text(KERNEL)
    (tmp_path / "script.py").write_text(
        "import gpu_evidence.api as ge\n"
        "n, add = ge.Buffer(4), ge.ComputePipeline(ge.Shader('add.wgsl'))\n"
        "print(ge.play([ge.Dispatch(add, {0: n}, 1), ge.Read('n', n, 'uint32')])['n'])"
    )
    command = [sys.executable, tmp_path / "script.py"]
    assert subprocess.check_output(command, env=os.environ | ENVIRONMENT, text=True) == "[1]\n"


@pytest.mark.parametrize(("backend", "deadline"), [("wgpu", 3), ("chrome", 10)])
def test_a_hang_names_its_case_and_the_next_call_works(poly, backend, deadline):
    options = {"backend": backend, "adapter": "swiftshader"}
    assert ge.check(poly, **options)
    edit(poly / "polynomial.wgsl", *ENDLESS)
    with pytest.raises(ge.SetupError, match=f"within {deadline} s in the case 'polynomial'"):
        ge.check(poly, deadline=deadline, **options)
    edit(poly / "polynomial.wgsl", *reversed(ENDLESS))
    assert ge.check(poly, **options)


def test_an_abort_names_its_case_and_the_next_call_works(poly):
    assert ge.check(poly, backend="wgpu", adapter="swiftshader")
    (worker,) = (child for child in psutil.Process().children() if "wgpu" in child.cmdline())
    edit(poly / "polynomial.wgsl", *ENDLESS)
    threading.Timer(2, worker.send_signal, [signal.SIGABRT]).start()
    with pytest.raises(ge.SetupError, match=r"crashed \(SIGABRT\) in the case 'polynomial'"):
        ge.check(poly, backend="wgpu", adapter="swiftshader")
    np.testing.assert_array_equal(ge.play(adding(2))["n"], [2])


def test_watch_follows_edits_outlives_mistakes_and_leaves_no_process(poly, tmp_path):
    (tmp_path / "count.txt").write_text("128")
    edit(poly / "experiment.py", "1 << 14", "int(open('count.txt').read())")
    command = [sys.executable, "-m", "gpu_evidence", "check", "poly", "--watch"]
    with psutil.Popen(
        [*command, "--backend", "wgpu", "--adapter", "swiftshader"],
        cwd=tmp_path,
        env=os.environ | ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as watch:
        limit = threading.Timer(120, watch.kill)
        limit.start()

        def said():
            return "".join(iter(lambda: watch.stdout.readline() or "\n", "\n"))

        def save(file, old, new):
            file.write_text(file.read_text().replace(old, new))

        try:
            assert ": pass" in said()
            save(poly / "polynomial.wgsl", *BUG)
            assert "128 of 128 differ" in said()
            save(tmp_path / "count.txt", "128", "x")
            assert "ERROR: poly/experiment.py:" in said()
            save(tmp_path / "count.txt", "x", "64")
            assert "64 of 64 differ" in said()
            save(poly / "polynomial.wgsl", *ENDLESS)
            threading.Timer(1, save, [poly / "polynomial.wgsl", *reversed(ENDLESS)]).start()
            assert "64 of 64 differ" in said()
            workers = watch.children()
        finally:
            watch.kill()
            limit.cancel()
    assert workers
    psutil.wait_procs(workers, timeout=10)
    assert not [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
