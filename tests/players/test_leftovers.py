"""No case and no variant can pass on what another left behind."""

from dataclasses import replace

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.backends.native.study_gpu import StudyGpu
from players.gallery import Gallery, pipeline

SHADER = ge.Shader(
    code="""
    override works = true;
    @group(0) @binding(0) var<storage> x: u32;
    @group(0) @binding(1) var<storage, read_write> y: u32;
    @compute @workgroup_size(1) fn main() { if works { y = x + 1; } }
    """
)
WORKING, EMPTY = (ge.ComputePipeline(SHADER, constants={"works": works}) for works in (1, 0))
gallery = Gallery()


def word(value=None):
    return ge.Buffer(4 if value is None else np.uint32([value]), "STORAGE | COPY_SRC | COPY_DST")


def add_one(x, y, kernel=WORKING):
    return ge.Dispatch(kernel, {0: x, 1: y}, 1)


def read(buffer):
    return ge.Read("y", buffer, "uint32")


def rivals(x, scratch):
    """The second variant does nothing, and so could only copy what the first left in `scratch`."""
    out = word()
    return {
        name: ge.Variant(
            [add_one(x, scratch, kernel), ge.Copy(scratch, out)],
            setup=[ge.Clear(out)],
            reads=[read(out)],
        )
        for name, kernel in (("working", WORKING), ("empty", EMPTY))
    }


def outputs(readbacks, timing="t"):
    return [int(readbacks[f"{timing}/{name}/y"][0]) for name in ("working", "empty")]


@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_a_case_finds_buffers_as_declared_unless_it_continues_or_cannot_write_them(backend):
    x, y, z, out = word(1), word(9), word(), word()
    plan = [
        ge.Case("first", [add_one(x, y), read(y)]),
        ge.Case("input", [add_one(y, z), read(z)]),
        ge.Case("continued", [add_one(x, y, EMPTY), read(y)], continues="first"),
        ge.Case("and again", [read(y)], continues="continued"),
        ge.Case("empty", [add_one(x, y, EMPTY), read(y)]),
        ge.Case("copied", [ge.Copy(z, out), read(out)]),
    ]
    played = ge.play(ge.Plan(plan), backend=backend)
    assert [int(played[case.name]["y"][0]) for case in plan] == [2, 3, 2, 2, 9, 0]


def test_a_texture_is_not_handed_on_either():
    target = ge.Texture(1, 1, "r8unorm")
    drawn = ge.RenderPass([ge.Attachment(target)], [ge.Draw(pipeline(format="r8unorm"), 3)])
    kept = ge.RenderPass([ge.Attachment(target, clear=None)], [])
    cases = [ge.Case(n, [step, ge.Read("t", target)]) for n, step in (("a", drawn), ("b", kept))]
    assert [int(case["t"].max()) for case in ge.play(ge.Plan(cases)).values()] == [255, 0]


def test_the_failure_says_how_to_build_on_another_case():
    x, y = word(1), word()

    def experiment(**said):
        cases = [ge.Case("fill", [add_one(x, y)]), ge.Case("use", [read(y)], **said)]
        return ge.Experiment(
            reference=lambda scale: {},
            plan=lambda reference: ge.Plan(cases),
            judge=lambda reference, run: [ge.equal("y", run["use"]["y"], 2, "exact")],
        )

    assert "say so with continues='fill'" in repr(ge.check(experiment(), backend="wgpu"))
    assert ge.check(experiment(continues="fill"), backend="wgpu")
    assert ge.check(experiment(continues="fill"), backend="wgpu", case="use")
    with pytest.raises(ge.SetupError, match=r"unknown earlier case 'fil'\. Did you mean 'fill'"):
        ge.check(experiment(continues="fil"))


def test_no_such_advice_is_given_about_a_case_that_did_not_fail_first():
    x, y = word(1), word()
    cases = [ge.Case(name, [add_one(x, y), read(y)]) for name in ("first", "second")]

    def reads_ahead(reference, run):
        first, second = run["first"]["y"], run["second"]["y"]
        return [ge.equal("first", first, 3, "wrong"), ge.equal("second", second, 2, "exact")]

    def fails_both(reference, run):
        return (ge.equal(case.name, run[case.name]["y"], 3, "wrong") for case in cases)

    for judge in (reads_ahead, fails_both):
        experiment = ge.Experiment(plan=lambda reference: ge.Plan(cases), judge=judge)
        report = repr(ge.check(experiment, backend="wgpu"))
        assert "FAIL first" in report
        assert "continues" not in report


def test_a_case_cannot_continue_one_whose_result_is_gone():
    x, y = word(1), word()
    first = ge.Case("a", [add_one(x, y)])
    plan = ge.Plan([first, replace(first, name="b"), ge.Case("c", [read(y)], continues="a")])
    with pytest.raises(ge.SetupError, match="the case 'b' has since used the Buffer of"):
        ge.play(plan)


@gallery.test
def test_an_empty_variant_gets_nothing_from_a_scratch_buffer():
    readbacks = yield [
        ge.Compare("t", rivals(word(1), word())),
        ge.Compare("declared", rivals(word(1), word(7))),
        ge.Sample("sampled", rivals(word(1), word()), ["working", "empty"] * 2),
    ]
    assert outputs(readbacks) == outputs(readbacks, "sampled") == [2, 0]
    assert outputs(readbacks, "declared") == [2, 7]


@gallery.test
def test_nor_from_a_rehearsal_or_an_earlier_timing():
    x, scratch = word(1), word()
    variants = rivals(x, scratch)
    readbacks = yield [
        add_one(x, scratch),
        ge.Compare("t", variants),
        ge.Compare("again", variants),
    ]
    assert outputs(readbacks) == outputs(readbacks, "again") == [2, 0]


@gallery.test
def test_what_the_case_prepared_is_there_for_every_variant():
    x, scratch = word(), word()
    prepared = [ge.Write(x, np.uint32([4])), ge.Write(scratch, np.uint32([3]))]
    readbacks = yield [*prepared, ge.Compare("t", rivals(x, scratch))]
    assert outputs(readbacks) == [5, 3]


@gallery.test
def test_a_variant_gets_nothing_from_a_texture_that_it_loads():
    target = ge.Texture(1, 1, "r8unorm", data=np.uint8([3]))
    draws = {"working": [ge.Draw(pipeline(format="r8unorm"), 3)], "empty": []}
    variants = {
        name: ge.Variant(
            [ge.RenderPass([ge.Attachment(target, None)], each)], reads=[ge.Read("y", target)]
        )
        for name, each in draws.items()
    }
    readbacks = yield [ge.Compare("t", variants)]
    assert [int(readbacks[f"t/{name}/y"].max()) for name in draws] == [255, 3]


def test_nor_in_a_study_beside_a_peer(tmp_path):
    gpu = StudyGpu(tmp_path, "quick", choose_adapter("software", find_browser()), [], {})
    x, scratch = word(), word()
    timed = [gpu.timed(variant) for variant in rivals(x, scratch).values()]
    gpu.play([ge.Write(x, np.uint32([4]))])
    for variant in timed:
        variant.batch(2)
    assert [int(variant.outputs()["y"][0]) for variant in timed] == [5, 0]
