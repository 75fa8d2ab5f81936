"""One plan with a case for each promise of the players, run on both backends."""

from xml.etree import ElementTree

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.judge.saved import read_run
from support import cli, expect, failed_checks, read, run_folder, run_here, write_experiment

EXPERIMENT = """
import numpy as np
import gpu_evidence.api as ge

SHADER = ge.Shader(["header.wgsl", "kernels.wgsl"])
words = ge.Buffer(np.arange(4, dtype=np.uint32), "STORAGE | COPY_SRC | COPY_DST")
read = ge.Read("words", words, "uint32")

def add(amount=1, workgroups=4, **layout):
    pipeline = ge.ComputePipeline(SHADER, "add", constants={"amount": amount}, **layout)
    return ge.Dispatch(pipeline, {0: words}, workgroups)

def plan(reference):
    recipe, random = ge.RandomWords(7, 1000), ge.Buffer(4000)
    counts = ge.Buffer(np.array([2, 1, 1], np.uint32), "INDIRECT")
    wide = ge.Dispatch(ge.ComputePipeline(ge.Shader("wide.wgsl")), {0: words}, 1)
    sums = ge.Dispatch(ge.ComputePipeline(ge.Shader("subgroups.wgsl")), {0: words}, 1)
    texels = np.arange(3 * 5 * 2, dtype=np.uint16).reshape(3, 5, 2)
    texture = ge.Texture(5, 3, "rg16uint", "COPY_SRC", texels)
    spare = ge.Buffer(16)
    copy = ge.Variant([ge.Copy(words, spare)], reads=[ge.Read("spare", spare, "uint32")], bytes=32)
    counted = ge.Variant([add()], setup=[ge.Clear(words)], reads=[read])
    reset = ge.Variant([add()], reset=[ge.Clear(words)], reads=[read])
    broken = ge.Shader(["header.wgsl", "kernels.wgsl"], patch={"+= amount": "+= amont"})
    nan = ge.Buffer(np.array([1, np.nan], np.float32))
    return ge.Plan([
        ge.Case("repeat", [ge.Repeat(2, [ge.Repeat(3, [add(10), read])])]),
        ge.Case("indirect", [ge.Clear(words), add(workgroups=ge.Indirect(counts)), read]),
        ge.Case("recipe", [recipe.fill(random), ge.Read("words", random, "uint32")]),
        ge.Case("texture", [ge.Read("texels", texture)]),
        ge.Case("default limits", [ge.ExpectError("wide", [wide])]),
        ge.Case("overrun", [ge.ExpectError("write", [ge.Write(words, np.zeros(9, np.uint32))])]),
        ge.Case("empty clear", [ge.Clear(words, 0, 0)]),
        ge.Case("no error", [ge.ExpectError("fine", [add()])]),
        ge.Case("subgroups", [sums, read], features=["subgroups"]),
        ge.Case("optional", [add()], limits={"maxBindGroups": 9999}, optional=True),
        ge.Case("too large", [ge.Clear(ge.Buffer(1 << 40))]),
        ge.Case("alone", [ge.Compare("copy", {"copy": copy})]),
        ge.Case("batch", [ge.Compare("adds", {"counted": counted, "reset": reset})]),
        ge.Case("silent error", [add(workgroups=70000), read]),
        ge.Case("bad shader", [ge.Dispatch(ge.ComputePipeline(broken, "add"), {0: words}, 1)]),
        ge.Case("nan", [ge.Read("values", nan)]),
        ge.Case("recover", [add(5), ge.Recover("lost"), add(), read]),
    ])

experiment = ge.Experiment(reference=lambda scale: {}, plan=plan, judge=lambda *_: [])
"""
HEADER = "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
KERNELS = """
override amount: u32 = 1;
@compute @workgroup_size(1)
fn add(@builtin(global_invocation_id) id: vec3u) { words[id.x] += amount; }
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("players")
    write_experiment(
        home / "tiny",
        experiment_py=EXPERIMENT,
        header_wgsl=HEADER,
        kernels_wgsl=KERNELS,
        wide_wgsl=HEADER + "@compute @workgroup_size(16, 32) fn main() { words[0] = 1u; }",
        subgroups_wgsl=f"enable subgroups;\n{HEADER}"
        "@compute @workgroup_size(4) fn main() { words[0] = subgroupAdd(1u); }",
    )
    expect(run_here(home, backends="chrome,wgpu"), 1, "Report:")
    return home


@pytest.fixture(params=["chrome", "wgpu"])
def folder(played, request):
    return run_folder(played, request.param)


@pytest.fixture
def run(folder):
    return read_run(folder)


def test_steps_give_the_right_values(run):
    added = 10 * np.arange(1, 7).reshape(2, 3, 1)
    np.testing.assert_array_equal(run["repeat"]["words"], np.arange(4) + added)
    assert run["indirect"]["words"].tolist() == [1, 1, 0, 0]
    np.testing.assert_array_equal(run["recipe"]["words"], ge.RandomWords(7, 1000).values())
    np.testing.assert_array_equal(run["texture"]["texels"], np.arange(30).reshape(3, 5, 2))
    assert run["subgroups"]["words"][0] == 4


def test_a_device_has_the_browsers_default_limits(run):
    assert run["default limits"].events == {"wide": "GPUValidationError"}
    assert run["overrun"].events == {"write": "GPUValidationError"}
    assert not run["optional"].supported
    assert run["no error"].events == {"fine": "none"}


def test_recovery_starts_from_new_resources(run):
    assert run["recover"].events == {"lost": "destroyed"}
    assert run["recover"]["words"].tolist() == [1, 2, 3, 4]


def test_errors_are_saved_with_their_place_and_leave_no_stale_readback(run):
    line = (
        EXPERIMENT.lstrip()
        .splitlines()
        .index("    return ge.Dispatch(pipeline, {0: words}, workgroups)")
    )
    assert run["silent error"].errors[0].place == f"tiny/experiment.py:{line + 1}"
    assert "words" not in run["silent error"]
    assert run["bad shader"].errors[0].place.startswith("tiny/kernels.wgsl:3:")
    assert [case.name for case in run.record.cases if case.errors] == ["silent error", "bad shader"]


def test_a_batch_really_repeats_and_resets(run):
    case = run["batch"]
    comparison = case.comparison("adds")
    assert case["adds/counted/words"].tolist() == [comparison.repeats] * 4
    assert case["adds/reset/words"].tolist() == [1] * 4
    assert comparison.timing("counted", "reset").reset_inside


def test_one_variant_alone_gets_a_throughput(run):
    (timing,) = run["alone"].comparison("copy").timings()
    (time,) = timing.variants
    assert timing.reason == "one variant only"
    assert time.bytes_per_second == pytest.approx(32e9 / time.median_ns)


def test_nothing_is_skipped_into_green(folder):
    failures = failed_checks(read(folder / "summary.json"))
    assert "silent error" in failures["no errors"]
    assert "too large needs maxBufferSize" in failures["adapter supports the plan"]
    assert "optional" not in failures["adapter supports the plan"]
    assert failures["readbacks are finite"] == "nan/values at [1]"


def test_a_skipped_optional_case_shows_in_the_table_and_in_junit(played):
    expect(
        cli(played, "verdicts"), 1, "(1 skipped)", "the optional case optional needs maxBindGroups"
    )
    junit = ElementTree.fromstring(expect(cli(played, "verdicts", "--format", "junit"), 1))
    skipped = junit.findall(".//testcase[@name='case optional']/skipped")
    assert [case.get("message")[:24] for case in skipped] == ["needs maxBindGroups 9999"] * 2


def test_a_grid_names_every_combination():
    assert ge.grid(size=[1, 2], layout=["a"]) == {
        "size=1,layout=a": {"size": 1, "layout": "a"},
        "size=2,layout=a": {"size": 2, "layout": "a"},
    }
