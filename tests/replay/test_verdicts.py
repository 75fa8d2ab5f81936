"""What the verdict on a replay rests on, and what it says that it left out."""

import numpy as np
import pytest
from msgspec.structs import replace

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.recording.assembly import assemble
from gpu_evidence.backends.browser.recording.tapes import Tape
from gpu_evidence.backends.replay import is_same_driver
from gpu_evidence.evidence.record import Adapter
from replays import judged, recorded, replayed, said
from visits import DEVICE, DONE

PAGE = (
    DEVICE
    + """
const code = `@group(0) @binding(0) var<storage, read_write> squares: array<u32>;
@compute @workgroup_size(THREADS) fn square(@builtin(local_invocation_index) n: u32) {
  let before = squares[n];
  if n < 4 { squares[n] = before + n * n; }
}`;
const compute = { module: device.createShaderModule({ code }) };
const pipeline = device.createComputePipeline({ layout: "auto", compute });
const buffer = device.createBuffer({ label: "squares", size: 16, usage: GPUBufferUsage.STORAGE });
const layout = pipeline.getBindGroupLayout(0);
const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: buffer }] });
window.square = () => {
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return "PASS";
};
square();
window.done = true;"""
)
STEPS = [
    DONE,
    ge.CaptureBuffer("once", "squares", "uint32"),
    ge.CaptureCall("word", "square()"),
    ge.CaptureBuffer("twice", "squares", "uint32"),
]


def judge(reference, run):
    page = run["page"]
    yield ge.equal("once", page["once"], [0, 1, 4, 9], "")
    yield ge.holds("says so", page.json("word") == "PASS", "")
    yield ge.equal("twice", page["twice"], [0, 2, 8, 18], "")
    yield ge.Figure("browser", run.record.versions["browser"])


@pytest.fixture(scope="module")
def visited(browser):
    return recorded(browser, PAGE.replace("THREADS", "4"), STEPS)


@pytest.fixture(scope="module")
def run(visited):
    return replayed(visited)


def with_a_wrong_value(run, **changes):
    record = replace(run.record, replay=replace(run.record.replay, **changes))
    return ge.Run(record, {**run.arrays, "page/twice": np.uint32([0, 2, 8, 21])})


def test_each_capture_is_read_again_at_its_own_point(run):
    assert run.record.replay.same_driver
    assert run["page"]["once"].tolist() == [0, 1, 4, 9]
    assert run["page"]["twice"].tolist() == [0, 2, 8, 18]


def test_no_check_passes_on_the_pages_word(run):
    summary = judged(run, judge=judge)
    assert summary.verdict == "pass"
    assert [check.name for check in summary.checks][2:] == [
        "once",
        "once agrees with Chrome",
        "twice agrees with Chrome",
    ]
    assert "not checked: says so, twice, the rest of the judge" in said(summary)


def test_a_difference_fails_on_the_same_driver_and_is_a_figure_on_another(run):
    same = judged(with_a_wrong_value(run), judge=judge)
    assert same.failures() == ["twice", "twice agrees with Chrome"]
    other = judged(with_a_wrong_value(run, same_driver=False))
    assert other.verdict == "pass"
    assert other.figures["twice against Chrome"] == {"values": 4, "differing": 1, "largest": 3}
    assert not any("agrees" in check.name for check in other.checks)


def test_what_chrome_does_not_repeat_cannot_be_agreed_with(run):
    summary = judged(with_a_wrong_value(run, unrepeated=["twice"]))
    assert summary.verdict == "pass"
    assert "Chrome itself gave another result" in said(summary)


def test_a_difference_can_be_accepted_for_one_capture(run):
    accepted = [ge.Accept("difference", "twice", reason="fused")]
    summary = judged(with_a_wrong_value(run), accepted=accepted)
    assert summary.verdict == "pass"
    assert "a difference is accepted (fused): 1 of 4 values differ" in said(summary)
    assert judged(run, accepted=[ge.Accept("difference", "twyce", reason="-")]).verdict == "fail"


def test_strict_is_not_held_to_chromes_bits_but_its_judge_must_be_able_to_fail(visited):
    run = replayed(visited, "strict")
    assert judged(with_a_wrong_value(run)).verdict == "pass"
    blind = judged(run, judge=lambda _, run: [ge.holds("any", run["page"]["once"].size > 0, "")])
    assert blind.failures() == ["checks can fail"]


def test_a_hazard_names_and_quotes_its_line_and_can_be_accepted(browser):
    run = replayed(recorded(browser, PAGE.replace("THREADS", "5"), STEPS), "strict")
    (failed,) = (check for check in judged(run).checks if not check.passed)
    assert failed.name == "shaders/square.wgsl:3"
    assert failed.detail.endswith("The line: let before = squares[n];")
    accepted = [ge.Accept("bounds", "square.wgsl:3", reason="the value is not used")]
    assert judged(run, accepted=accepted).verdict == "pass"


def test_two_adapters_share_a_driver_only_through_the_same_gpu_and_interface():
    chrome = Adapter("nvidia", False, {"model": "(NVIDIA, Vulkan (NVIDIA H100 PCIe (0x2331)))"})
    same = [
        is_same_driver(chrome, Adapter(name, False, {"backend_type": api}))
        for name in ("NVIDIA H100 PCIe", "NVIDIA H200")
        for api in ("Vulkan", "OpenGL")
    ]
    assert same == [True, False, False, False]
    assert not is_same_driver(Adapter("SwiftShader", True), Adapter("llvmpipe", True))


COUNTS = (
    DEVICE
    + """
const code = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> count: atomic<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) n: u32) { BODY }`;
const bodies = {
  used: "out[n] = atomicAdd(&count, 1);",
  dropped: "_ = atomicAdd(&count, 1); atomicAdd(&count, 1); out[n] = n; /* = atomicAdd( */",
};
const buffer = (label) => device.createBuffer({ label, size: 16, usage: 128 | 4 | 8 });
const encoder = device.createCommandEncoder();
for (const [label, body] of Object.entries(bodies)) {
  const module = device.createShaderModule({ label, code: code.replace("BODY", body) });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const resource = buffer(label), layout = pipeline.getBindGroupLayout(0);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: [{ binding: 0, resource }] }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(resource, buffer(`copy of ${label}`));
}
device.queue.submit([encoder.finish()]);"""
)


def test_the_order_of_atomics_excuses_only_what_it_can_have_changed(browser):
    names = ["used", "copy of used", "dropped", "copy of dropped"]
    steps = [ge.CaptureBuffer(name, name, "uint32") for name in names]
    visited = recorded(browser, COUNTS, steps)
    assert visited.record.recording.ordered_by_atomics == dict.fromkeys(
        names[:2], "shaders/used.wgsl"
    )

    def second_visit(change, same_calls=True):
        again = {f"{key}:again": change(array) for key, array in visited.arrays.items()}
        recording = replace(visited.record.recording, repeated=same_calls)
        return judged(ge.Run(replace(visited.record, recording=recording), visited.arrays | again))

    everything = sorted(f"{name} repeats itself" for name in names)
    reordered = second_visit(np.flip)
    assert reordered.failures() == [name for name in everything if "dropped" in name]
    assert "used: not checked: that it repeats itself" in said(reordered)
    assert second_visit(np.flip, same_calls=False).failures() == everything
    assert second_visit(lambda values: values + 1).failures() == everything


def test_two_visits_have_the_same_calls_only_with_the_same_arguments():
    def visit(size):
        call = ["createBuffer", None, {"$object": 1}, 1, {"size": size, "usage": 8}]
        return assemble([Tape(call)], {}, "")

    assert visit(4).has_the_calls_of(visit(4))
    assert not visit(4).has_the_calls_of(visit(8))
