"""Comparisons as both players really take them. No test here asserts a speed."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.backends.table import BACKENDS
from gpu_evidence.experiment.build import build
from gpu_evidence.experiment.loader import LoadedExperiment
from gpu_evidence.judge.summarise import judge_reference, judge_run
from gpu_evidence.pipeline.check import play_build
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.schema import Time
from support import idle

REFERENCE = ge.Reference({}, "quick")
SHADER = ge.Shader(
    code="""
    override threads = 64;
    override answer = 7u;
    @group(0) @binding(0) var<storage, read_write> cells: array<u32>;

    fn churned(seed: u32) -> u32 {
      var value = seed;
      for (var i = 1u; i < 60000; i++) { value = value * 1664525 + value / i % (i + 7); }
      return value | 1;
    }
    @compute @workgroup_size(threads) fn store() { cells[0] = answer; }
    // It works only until its own result is there.
    @compute @workgroup_size(1) fn lazy() { if cells[1] == 0 { cells[1] = churned(cells[0]); } }
    @compute @workgroup_size(1) fn steady() { cells[1] = churned(cells[1]); }
    """
)
BOTH = pytest.mark.parametrize("backend", ["chrome", "wgpu"])


def variant(entry, cells=None, **constants):
    cells = cells or ge.Buffer(np.uint32([7, 0]))
    work = ge.Dispatch(ge.ComputePipeline(SHADER, entry, constants=constants), {0: cells}, 1)
    return ge.Variant([work], reads=[ge.Read("y", cells, "uint32", 1)])


def built(cases, check=ge.equal, scale="quick", **options):
    def judge(reference, run):
        for case in run.record.cases:
            for name in (declared.name for declared in case.timed["t"].variants):
                yield check(f"{case.name}/{name}", run[case.name][f"t/{name}/y"], 7, "exact")

    plan = ge.Plan([ge.Case(n, [ge.Compare("t", each, **options)]) for n, each in cases.items()])
    definition = ge.Experiment(reference=dict, plan=lambda _: plan, judge=judge)
    return build(LoadedExperiment("timed", definition), ge.Reference({}, scale))


def judged(made, backend):
    (run,) = play_build(made, Settings(adapter="software"), [BACKENDS[backend]])
    base = judge_reference(made.experiment, REFERENCE).summary
    return run, judge_run(made.experiment, REFERENCE, base, run).summary


@cache
def in_place(backend):
    lazy = variant("lazy")
    restored = replace(lazy, reset=[ge.Clear(lazy.reads[0].source, 4)])
    pairs = {"consumed": lazy, "restored": restored, "steady": variant("steady")}
    cases = {name: {"store": variant("store"), name: v} for name, v in pairs.items()}
    # At full scale a batch may take long enough to hold several repeats on a busy machine.
    made = built(cases, scale="full", rounds=8)
    # A batch of one repeat, which a very busy machine may choose, starts afresh and needs no probe.
    tries = (judged(made, backend) for _ in range(5))
    return next(each for each in tries if each[1].timings[0].repeats > 1)


@BOTH
def test_a_variant_that_consumes_its_input_gets_no_verdict_but_the_cause_and_the_cure(backend):
    run, summary = in_place(backend)
    consumed, restored, steady = summary.timings
    assert summary.verdict == "pass"
    assert (consumed.verdict, consumed.ratio, consumed.variants[1].median_ns) == (
        "inconclusive",
        None,
        None,
    )
    assert "later repeats of consumed do less work" in consumed.reason
    assert "`cells` (the buffer made at tests/timing/test_comparisons.py:" in consumed.reason
    assert "`reset`" in consumed.reason
    # Noise may cost sound work its verdict in one run, but not in each of three.
    for index, first_try in ((1, restored), (2, steady)):
        retries = (in_place.__wrapped__(backend)[1].timings[index] for _ in range(2))
        assert first_try.ratio or any(timing.ratio for timing in retries)
    assert list(run.record.cases[2].timed["t"].carried) == ["steady"]


@BOTH
@pytest.mark.parametrize(
    "check", [ge.equal, lambda name, y, want, why: ge.holds(name, y == want, why)]
)
def test_a_wrong_or_illegal_variant_loses_only_its_own_row(backend, check):
    shared = ge.Buffer(8)
    sweep = {
        "illegal": variant("store", shared, threads=4096),
        "one": variant("store", shared),
        "wrong": variant("store", shared, answer=8),
        "two": variant("store", shared, threads=32),
    }
    _, summary = judged(
        built({"sweep": sweep, "pair": {"a": variant("store"), "b": variant("store")}}, check),
        backend,
    )
    assert summary.failures() == ["no errors", "sweep/illegal", "sweep/wrong"]
    details = {check.name: check.detail for check in summary.checks}
    assert details["sweep/illegal"] == "the variant 'illegal' was refused, so it has no output"
    (ranking,) = summary.rankings
    rows = {row.variant: row for row in ranking.rows}
    assert all(rows[name].ratio and not rows[name].excluded for name in ("one", "two"))
    assert rows["wrong"].excluded == "checks failed"
    assert rows["illegal"].excluded.startswith("illegal was refused: ")
    assert summary.timings[-1].ratio


def test_a_failure_that_rests_on_no_variant_voids_every_timing():
    def check(name, y, want, why):
        return ge.holds(name, name != "c/a", why)

    _, summary = judged(built({"c": {"a": variant("store"), "b": variant("store")}}, check), "wgpu")
    assert [timing.reason for timing in summary.timings] == ["checks failed"]


def test_the_control_has_its_own_of_what_the_second_variant_does_not_share():
    def own_objects(first, second):
        program = built({"c": {"a": first, "b": second}}).program
        twins = (made for handle, made in program.objects.items() if handle.startswith("twin of"))
        return sorted(made.calls[0].method for made in twins)

    shared = ge.Buffer(8)
    pipeline = ["createBindGroup", "createComputePipeline", "getBindGroupLayout"]
    assert own_objects(variant("store", shared), variant("store", shared)) == pipeline
    assert own_objects(variant("store"), variant("store")) == sorted([*pipeline, "createBuffer"])


WATCH = """
globalThis.seen = { passes: 0, mostPasses: 0, querySets: 0, mostQuerySets: 0, bound: [] };
const after = (kind, method, note) => {
  const original = kind.prototype[method];
  kind.prototype[method] = function (...given) {
    const made = original.apply(this, given);
    note(made, ...given);
    return made;
  };
};
const numbers = new Map();
after(GPUDevice, "createBuffer", (buffer) => numbers.set(buffer, numbers.size));
after(GPUDevice, "createBindGroup", (_, { entries: [{ resource }] }) =>
  seen.bound.push([resource.buffer.label, numbers.get(resource.buffer)]));
after(GPUCommandEncoder, "beginComputePass", () => seen.passes++);
after(GPUCommandEncoder, "finish", () => {
  seen.mostPasses = Math.max(seen.mostPasses, seen.passes);
  seen.passes = 0;
});
after(GPUDevice, "createQuerySet", () =>
  seen.mostQuerySets = Math.max(seen.mostQuerySets, ++seen.querySets));
after(GPUQuerySet, "destroy", () => seen.querySets--);
"""


def test_the_page_moves_buffers_between_blocks_and_keeps_within_metals_limits(open_page):
    cells = {name: ge.Buffer(8, label=name) for name in "ab"}
    pair = {name: variant("store", buffer) for name, buffer in cells.items()}
    many = replace(variant("store"), work=variant("store").work * 500, reads=pair["a"].reads)
    made = built({"pair": pair, "many": {"many": many}})
    time = made.program.cases[1].steps[0]
    assert isinstance(time, Time)
    assert time.most_repeats == 2
    with serving(made.page) as address:
        page = open_page(f"{address}/")
        idle(page)
        page.evaluate(f"() => {{ {WATCH} }}")
        page.get_by_role("button", name="Run", exact=True).click()
        idle(page)
        seen = page.evaluate("seen")
    places = [number for label, number in seen["bound"] if label == "b"]
    assert len(set(places)) == 1 + 8
    assert seen["mostQuerySets"] == 1
    assert 500 <= seen["mostPasses"] <= 1200


def test_a_marker_shares_a_buffer_with_the_copy_that_it_times():
    source, out = ge.Buffer(np.uint32([7])), ge.Buffer(4, label="out")
    copy = ge.Variant([ge.Copy(source, out)], reads=[ge.Read("y", out, "uint32")])
    program = built({"c": {"copy": copy}}).program
    (timed,) = program.cases[0].steps[0].variants
    for marker in (timed.before, timed.after):
        (group,) = (call.args[1]["$object"] for call in marker if call.method == "setBindGroup")
        (entry,) = program.objects[group].calls[0].args[0]["entries"]
        assert entry["resource"]["buffer"] == {"$object": "out"}


@BOTH
def test_textures_and_texture_copies_survive_their_moves(backend):
    texels = [np.full((side, side), 7, np.uint8) for side in (2, 1)]

    def copying():
        source = ge.Texture(2, 2, "r8uint", "COPY_SRC", texels, mip_levels=2)
        out = ge.Texture(1, 1, "r8uint", "COPY_SRC | COPY_DST")
        return ge.Variant([ge.Copy(ge.Region(source, mip_level=1), out)], reads=[ge.Read("y", out)])

    _, summary = judged(built({"c": {"a": copying(), "b": copying()}}), backend)
    assert summary.verdict == "pass"
