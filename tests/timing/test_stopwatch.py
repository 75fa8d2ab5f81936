"""What lies inside a sample's times, in both players, and the page's test of a GPU's speed."""

import time

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.backends.native.player import Player
from gpu_evidence.backends.native.stopwatch import Stopwatch
from gpu_evidence.experiment.build import build
from gpu_evidence.experiment.loader import LoadedExperiment
from support import idle

SHADER = ge.Shader(
    code="""@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word = 7; }"""
)
WRITE_MS, WAIT_MS, REPEATS = 10, 200, 2
IN_CHROME = f"""async ([index, stamps]) => {{
  const {{ Player }} = await import("./player/player.js");
  const {{ Stopwatch }} = await import("./player/stopwatch.js");
  const inflated = async (name) =>
    new Response((await fetch(name)).body.pipeThrough(new DecompressionStream("deflate")));
  const program = await (await inflated("program.bin")).json();
  const player = new Player(program, await (await inflated("data.bin")).arrayBuffer());
  await player.connect();
  const {{ queue }} = player.calls.gpu, events = [];
  const stopwatch = new Stopwatch(player.calls, stamps, true);
  const variant = program.cases[0].steps[0].variants[index];
  await stopwatch.sample(variant, 1);
  const {{ writeBuffer, submit, onSubmittedWorkDone }} = queue;
  queue.writeBuffer = (...given) => {{
    events.push("write");
    for (const end = performance.now() + {WRITE_MS}; performance.now() < end;);
    writeBuffer.apply(queue, given);
  }};
  queue.submit = (buffers) => (events.push("submit"), submit.call(queue, buffers));
  queue.onSubmittedWorkDone = async () => {{
    const followsWrites = events.at(-1) === "write";
    await onSubmittedWorkDone.call(queue);
    if (followsWrites) await new Promise((resolve) => setTimeout(resolve, {WAIT_MS}));
    events.push("done");
  }};
  const [encode] = await stopwatch.sample(variant, {REPEATS});
  return [events, Number(encode)];
}}"""


@pytest.fixture(scope="module")
def made():
    word = ge.Buffer(4)
    work = ge.Dispatch(ge.ComputePipeline(SHADER, "main"), {0: word}, 1)
    reads = [ge.Read("y", word, "uint32")]
    variants = {
        "writing": ge.Variant([ge.Write(word, np.uint32([1])), work], reads=reads),
        "plain": ge.Variant([work], reads=reads),
    }
    plan = ge.Plan([ge.Case("c", [ge.Compare("t", variants)])])
    definition = ge.Experiment(reference=dict, plan=lambda _: plan, judge=lambda *_: [])
    return build(LoadedExperiment("timed", definition), ge.Reference({}, "quick"))


@pytest.fixture
def page(made, open_page):
    with serving(made.page, isolated=True) as address:
        page = open_page(f"{address}/")
        idle(page)
        yield page


def in_wgpu(made, index, stamps):
    player = Player(choose_adapter("software", find_browser()), made.program, [], {})
    queue, events = player.calls.device.queue, []
    write, submit, wait = queue.write_buffer, queue.submit, queue.on_submitted_work_done_sync

    def slow_write(*given):
        events.append("write")
        time.sleep(WRITE_MS / 1000)
        write(*given)

    def noted_submit(buffers):
        events.append("submit" if buffers else "flush")
        submit(buffers)

    def slow_wait():
        wait()
        if events[-1:] == ["flush"]:
            time.sleep(WAIT_MS / 1000)
        events.append("done")

    stopwatch = Stopwatch(player.calls, stamps, batched=True)
    variant = made.program.cases[0].steps[0].variants[index]
    stopwatch.sample(variant, 1)
    stopwatch.forget()
    queue.write_buffer, queue.submit = slow_write, noted_submit
    queue.on_submitted_work_done_sync = slow_wait
    encode, *_ = stopwatch.sample(variant, REPEATS)
    return events, encode


@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_writes_end_before_a_timed_span_and_count_as_encoding(request, made, backend):
    def sample(index, stamps):
        if backend == "chrome":
            events, ns = request.getfixturevalue("page").evaluate(IN_CHROME, [index, stamps])
        else:
            events, ns = in_wgpu(made, index, stamps)
        # Between the wait for the set-up and the timed submission.
        start = events.index("done") + 1
        return events[start : events.index("submit", start)], ns / 1e6

    writes = ["write"] * REPEATS
    events, encode_ms = sample(0, stamps=2)
    assert events == [*writes, *(["flush"] if backend == "wgpu" else []), "done"]
    assert REPEATS * WRITE_MS <= encode_ms + 0.1 < WAIT_MS
    assert sample(0, stamps=0)[0] == writes
    assert sample(1, stamps=2)[0] == []


SPEED = """async () => {
  const { teraflops } = await import("./ui/needs.js");
  const gpu = await (await navigator.gpu.requestAdapter()).requestDevice();
  const { queue } = gpu, { writeBuffer, onSubmittedWorkDone } = queue, { createBuffer } = gpu;
  const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
  let numbers, workgroups, [now, answers] = [0, 0];
  gpu.createBuffer = ({ size, usage }) => createBuffer.call(gpu, { size, usage: usage | 4 });
  // With no limit, the shader stores its total.
  queue.writeBuffer = (buffer, at, [addend]) =>
    writeBuffer.call(queue, numbers = buffer, at, Float32Array.of(addend, 0));
  GPUComputePassEncoder.prototype.dispatchWorkgroups = function (x, y) {
    workgroups = x * y;
    dispatchWorkgroups.call(this, 1);
  };
  // The clock of a GPU of 50 TFLOP/s, whose browser takes 3 ms to answer, and every third time 90.
  performance.now = () => now;
  queue.onSubmittedWorkDone = () => {
    now += workgroups * 256 * 16 * 1024 * 2 / 50e9 + (answers++ % 3 === 1 ? 90 : 3);
    return onSubmittedWorkDone.call(queue);
  };
  const speed = await teraflops(gpu);
  const staging = createBuffer.call(gpu, { size: 4, usage: 1 | 8 });
  const encoder = gpu.createCommandEncoder();
  encoder.copyBufferToBuffer(numbers, 8, staging, 0, 4);
  queue.submit([encoder.finish()]);
  await staging.mapAsync(1);
  return [speed, new Float32Array(staging.getMappedRange())[0]];
}"""


def test_the_speed_test_does_the_arithmetic_that_it_counts_and_ignores_slow_answers(page):
    speed, total = page.evaluate(SPEED)
    assert speed == pytest.approx(50, rel=0.01)
    # After n steps, each of the 16 chains is about 1/n short of 1/2.
    assert 16 / (8 - total) == pytest.approx(1024, rel=0.02)
