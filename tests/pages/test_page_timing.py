"""Timing a page that has no timing code, and baselines."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpu_evidence.api as ge
from gpu_evidence.api.baselines import read_baseline, write_baseline
from gpu_evidence.backends.browser.comparing import add_comparisons
from gpu_evidence.backends.browser.existing import visit
from gpu_evidence.backends.browser.stopwatch import busy_time
from gpu_evidence.evidence.record import Timed, TimedVariant
from gpu_evidence.timing.protocol import comparison_paces
from visits import DEVICE, errors, run_of

KERNEL = f"""{DEVICE}
const code = `override turns: u32; @group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  var x = id.x;
  for (var turn = 0u; turn < turns; turn++) {{ x = x * x + 1; }}
  out[id.x] = select(id.x + 1, 0, x == 0xdeadbeef);
}}`;
const module = device.createShaderModule({{code}});
const out = device.createBuffer({{label: "out", size: 4 * 4096, usage: 128 | 4}});
const spare = device.createBuffer({{size: 4 * 4096, usage: 8}});
const own = device.features.has("timestamp-query") &&
  {{querySet: device.createQuerySet({{type: "timestamp", count: 2}}), endOfPassWriteIndex: 1}};
const pipelines = {{}};
function work(turns, {{groups = 64, submit = true}} = {{}}) {{
  const pipeline = pipelines[turns] ??=
    device.createComputePipeline({{layout: "auto", compute: {{module, constants: {{turns}}}}}});
  const entries = [{{binding: 0, resource: {{buffer: out}}}}];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass(own ? {{timestampWrites: own}} : {{}});
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({{layout: pipeline.getBindGroupLayout(0), entries}}));
  pass.dispatchWorkgroups(groups);
  pass.end();
  encoder.copyBufferToBuffer(out, 0, spare, 0, out.size);
  if (submit) device.queue.submit([encoder.finish()]);
}}"""
CALLS = KERNEL + "window.work = work; work(1, {groups: 1});"
OUT = ge.CaptureBuffer("out", "out", "uint32")


def compare(browser, script, steps, *, timed, files=None):
    files = {"index.html": "<script type=module src=main.js></script>", **(files or {})}
    site = {name: text.encode() for name, text in {"main.js": script, **files}.items()}
    walkthrough = ge.Walkthrough(folder="site", steps=steps)
    seen = visit(browser, site, walkthrough, str)
    period = add_comparisons(seen, browser, site, walkthrough, lambda f: Path(f).name, timed=timed)
    return seen, period


def failures(run, **limits):
    checks = (c for c in ge.page_checks({}, run, **limits) if isinstance(c, ge.Check))
    return [check.name for check in checks if not check.passed]


def comparison_of(seen, period, name):
    run = run_of(seen)
    run.record.timestamp_period_ns = period
    assert failures(run) == []
    return run["page"].comparison(name)


def test_a_call_that_does_less_is_wrong_and_each_call_has_a_page_of_its_own(browser):
    variants = {"whole": "work(1)", "half": "work(1, {groups: 32})"}
    seen, period = compare(
        browser, CALLS, [ge.CompareCalls("c", variants, reads=[OUT])], timed=False
    )
    run = run_of(seen)
    assert run["page"]["c/whole/out"].tolist() == list(range(1, 4097))
    assert failures(run) == ["c/half/out agrees with whole"]
    assert failures(run, stray=0.49) == ["c/half/out agrees with whole"]
    assert failures(run, stray=0.5) == failures(run, tolerance=4096) == []
    assert period == 1
    assert (np.diff(run["page"].samples("c").stamps.astype(int)) > 0).all()


REFUSED = {
    "cached": ("window.once ??= (work(1), 1)", "submits no work when it is repeated"),
    "unsubmitted": ("work(1, {submit: false})", "does not submit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_work_that_cannot_be_timed_is_named(browser, name):
    call, cause = REFUSED[name]
    seen, _ = compare(browser, CALLS, [ge.CompareCalls("c", {name: call})], timed=False)
    assert f"in {name}: {call}" in errors(seen)
    assert cause in errors(seen)


@pytest.mark.slow
def test_frames_in_a_worker_get_a_verdict(browser):
    script = 'new Worker("gpu.js" + location.search, {type: "module"});'
    loop = """const frame = () => (work(+location.search.slice(1)), requestAnimationFrame(frame));
    requestAnimationFrame(frame);"""
    steps = [ge.Frames(1), OUT, ge.ComparePages("p", {"light": "?300", "heavy": "?6000"})]
    seen, period = compare(browser, script, steps, timed=True, files={"gpu.js": KERNEL + loop})
    (timing,) = comparison_of(seen, period, "p").timings()
    assert (timing.verdict, timing.rounds) == ("slower", 8)
    assert timing.aa
    assert seen.case.timed["p"].blocks == [1] * 8


SHRINKING = f"""{DEVICE}
const code = `@group(0) @binding(0) var<storage, read_write> data: array<vec2u>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  var x = id.x;
  for (var turn = 0u; turn < data[id.x].x; turn++) {{ x = x * x + 1; }}
  data[id.x] = vec2u(1, 1 + u32(x == 0xdeadbeef));
}}`;
const compute = {{module: device.createShaderModule({{code}})}};
const pipeline = device.createComputePipeline({{layout: "auto", compute}});
const size = 8 * 1024, staging = device.createBuffer({{size, usage: 1 | 8}});
window.input = () => new Uint32Array(size / 4).fill(20000);
window.upload = (values) => {{
  const buffer = device.createBuffer({{size, usage: 128 | 4 | 8}});
  device.queue.writeBuffer(buffer, 0, values);
  return buffer;
}};
window.shrink = async (buffer) => {{
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  const entries = [{{binding: 0, resource: {{buffer}}}}];
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({{layout: pipeline.getBindGroupLayout(0), entries}}));
  pass.dispatchWorkgroups(16);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(1);
  const values = new Uint32Array(staging.getMappedRange()).slice();
  staging.unmap();
  return values;
}};
Object.assign(window, {{values: input(), buffer: upload(input())}});"""


@pytest.mark.slow
def test_a_call_that_works_on_its_own_output_gets_no_verdict(browser):
    variants = {
        "afresh": "shrink(upload(input()))",
        "in a buffer": "shrink(buffer)",
        "in an array": "values = await shrink(upload(values))",
    }
    measured = compare(browser, SHRINKING, [ge.CompareCalls("c", variants)], timed=True)
    comparison = comparison_of(*measured, "c")
    assert list(comparison.excluded) == ["in a buffer", "in an array"]
    for timing in comparison.timings():
        assert "do less work than the first" in timing.reason


@pytest.mark.slow
def test_an_adapter_without_timestamps_gets_no_verdict(browser):
    hide = "GPUSupportedFeatures.prototype.has = () => false;"
    steps = [ge.CompareCalls("c", {"a": "work(1)", "b": "work(2)"}, reads=[OUT])]
    (timing,) = comparison_of(*compare(browser, hide + CALLS, steps, timed=True), "c").timings()
    assert timing.reason == "no timestamps"


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9))))
def test_overlapping_submissions_count_once(spans):
    busy = {tick for start, length in spans for tick in range(start, start + length)}
    assert busy_time([(start, start + length) for start, length in spans]) == len(busy)


@pytest.mark.parametrize(
    ("spans", "reason"), [(1, "interval beyond the margin"), (100, "clock too coarse")]
)
def test_a_sum_of_rounded_spans_is_not_taken_for_one_long_span(spans, reason):
    """Each of a hundred spans may have been rounded up by most of what it holds."""
    pace, _ = comparison_paces(2, 60, 0.01)
    step, rows = 65536, []
    for position, arm in enumerate(pace.order):
        start, length = 1001 * position * step, (200 if arm == 1 else 150) * step
        rows.append([arm, 1, 0, 2 * length, start, start + length])
    variants = [TimedVariant(name, spans=spans) for name in "ab"]
    timed = Timed(variants, margin=0.01, warmups=pace.warmups, blocks=pace.blocks)
    samples = ge.Samples(np.array(rows, np.uint64), timed, 1.0)
    assert ge.Comparison("c", samples, timed, False).timing("a", "b").reason == reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"steps": []}, "needs a capture"), ({"steps": [OUT], "timed": True}, "leave out timed")],
)
def test_a_comparison_that_could_not_be_trusted_is_refused(options, cause):
    steps = [*options.pop("steps"), ge.ComparePages("p", {"a": "?a", "b": "?b"})]
    with pytest.raises(ValueError, match=cause):
        ge.Walkthrough(folder="site", steps=steps, **options)


def test_a_baseline_comes_back_bit_for_bit_and_replaces_the_last(tmp_path):
    random = np.random.default_rng(0)
    pictures = {
        "../a/b.c": random.integers(0, 256, (3, 5, 4), np.uint8),
        "/root": random.integers(0, 256, (1, 1, 4), np.uint8),
        "depth": random.random((2, 3, 5, 1), np.float32),
    }
    write_baseline(tmp_path, {"gone": pictures["depth"]})
    write_baseline(tmp_path, pictures)
    np.testing.assert_equal(read_baseline(tmp_path), pictures)
