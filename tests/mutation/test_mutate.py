import numpy as np

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import Adapter, Record
from gpu_evidence.experiment.build import build
from gpu_evidence.experiment.loader import load_experiment
from gpu_evidence.experiment.reference import compute_reference
from gpu_evidence.mutation.campaign import Campaign
from gpu_evidence.mutation.mutants import find_mutants
from gpu_evidence.mutation.outputs import differs
from gpu_evidence.mutation.trials import Fate, Trial, Workers
from gpu_evidence.pipeline.check import experiment_at
from gpu_evidence.pipeline.settings import Settings
from support import cli, edit, expect, write_experiment

KERNEL = """
@group(0) @binding(0) var<storage, read_write> y: array<vec2u, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  let checked = i * 3u;
  let unchecked = 7u;
  let unused = 9u;
  y[i] = vec2u(checked, unchecked);
}
@compute @workgroup_size(1) fn never_run() { y[0] = vec2u(); }
"""
EXPERIMENT = """
import gpu_evidence.api as ge

BUG = ge.Bug("bug", "a wrong factor", patch={"3u": "5u"}, rejected_by=["values"])

def plan(reference):
    def steps(shader):
        y = ge.Buffer(32)
        work = ge.Dispatch(ge.ComputePipeline(shader, "main"), {0: y}, 1)
        return [work, ge.Read("y", y, "uint32", (4, 2))]
    shader = ge.Shader("kernel.wgsl")
    cases = [ge.Case(name, steps(ge.Shader("kernel.wgsl"))) for name in ("first", "second")]
    return ge.Plan([*cases, BUG.case(steps(BUG.shader(shader)))])

def judge(reference, run):
    # This would fail every mutant if the second case kept its original readback.
    yield ge.equal("agree", run["first"]["y"], run["second"]["y"], "the same shader")
    yield ge.equal("values", run["first"]["y"][:, 0], [0, 3, 6, 9], "exact")
    yield BUG.control(ge.equal("values", run["bug"]["y"][:, 0], [0, 3, 6, 9], "exact"))

experiment = ge.Experiment(reference=lambda scale: {"unused": 0}, plan=plan, judge=judge)
"""


def written(tmp_path):
    write_experiment(tmp_path / "tiny", kernel_wgsl=KERNEL, experiment_py=EXPERIMENT)
    return tmp_path / "tiny"


def test_missed_mutants_are_listed_as_diffs_apart_from_those_that_change_nothing(tmp_path):
    written(tmp_path)
    output = expect(
        cli(tmp_path, "mutate", "tiny", "--jobs", "2"),
        1,
        "tiny/kernel.wgsl:4:19: changed the output and passed (first/y, second/y)\n"
        "-   let unchecked = 7u;\n+   let unchecked = 8u;\n",
        "tiny: 4 mutants were tried",
        "1  changed nothing",
        "Of the 3 that changed an output, 2 were caught (66.6%)",
        "1 more lie in code that no case runs",
    )
    assert "unused" not in output


def test_what_cannot_be_mutated_is_refused(tmp_path):
    folder = written(tmp_path)
    expect(cli(tmp_path, "mutate", "tiny", "--file", "kernal.wgsl"), 2, "'kernel.wgsl'")
    edit(folder / "kernel.wgsl", "i * 3u", "i + 3u")
    expect(cli(tmp_path, "mutate", "tiny"), 2, "has to pass before it is mutated", "values")


def test_a_lost_process_costs_one_mutant(tmp_path, monkeypatch):
    experiment = load_experiment(experiment_at(written(tmp_path)))
    built = build(experiment, compute_reference(experiment, "quick"))
    with Campaign(["wgpu"], 1) as campaign, Workers(["wgpu"]) as workers:
        original = campaign.original(built, Settings(adapter="software"))
        mutant = find_mutants(original.program)[0]
        with monkeypatch.context() as patched:
            patched.setitem(original.settings, "wgpu", Settings(deadline=0.001))
            assert Trial(mutant, original, workers).outcome().fate is Fate.LOST
        assert Trial(mutant, original, workers).outcome().fate is Fate.CAUGHT


def test_a_change_is_told_from_what_differs_between_runs():
    adapter = Adapter("none", True)
    record = Record(
        experiment="x", sources="", scale="quick", backend="wgpu", adapter=adapter, cases=[]
    )

    def changed(originals, mutated):
        runs = ([ge.Run(record, {"y": np.array(y)}) for y in ys] for ys in (originals, mutated))
        return differs("y", *runs)

    assert changed([[1, 2], [1, 2]], [[2, 1]]) is True
    assert changed([[1, 2], [2, 1]], [[2, 1]]) is False
    assert changed([[1, 2], [2, 1]], [[2, 2]]) is True
    assert changed([[1, 2], [1, 2]], [[2, 1], [1, 2]]) is False
    assert changed([[1, 2], [1, 3]], [[1, 4]]) is None
    assert changed([[1, 2, 3]], [[2, 1, 3], [3, 1, 2]]) is False
    assert changed([[1, 2]], [[1, 3], [1, 4]]) is True
    assert changed([[0.0]], [[-0.0]]) is False
