"""A page's writes to the queue count in its GPU time, and do in a batch what they do outside."""

from contextlib import contextmanager
from pathlib import Path

import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.inputs import Stopped
from gpu_evidence.backends.browser.observer import ask
from gpu_evidence.backends.browser.stopwatch import stopwatch_settings, time_batch
from gpu_evidence.backends.browser.tab import opened
from gpu_evidence.timing.protocol import most_repeats
from visits import DEVICE

RANDOM = Path(__file__).with_name("random_uploads.js").read_text("utf-8")
SMALL_BUFFERS = """
Object.defineProperty(GPUSupportedLimits.prototype, "maxBufferSize", { get: () => 1024 });"""
SMALL_PAGE = f"""{DEVICE}
const {{ queue }} = device;
const code = `@group(0) @binding(0) var<storage, read_write> word: u32;
@compute @workgroup_size(1) fn main() {{ word += 1; }}`;
const compute = {{module: device.createShaderModule({{code}})}};
const pipeline = device.createComputePipeline({{layout: "auto", compute}});
const buffer = device.createBuffer({{size: 1 << 25, usage: 128 | 4 | 8}});
const entries = [{{binding: 0, resource: {{buffer, size: 4}}}}];
const group = device.createBindGroup({{layout: pipeline.getBindGroupLayout(0), entries}});
const submit = (encode) => {{
  const encoder = device.createCommandEncoder();
  encode(encoder);
  queue.submit([encoder.finish()]);
}};
const readBy = async (copy) => {{
  const staging = device.createBuffer({{size: 4, usage: 1 | 8}});
  submit((encoder) => copy(encoder, staging));
  await staging.mapAsync(1);
  return new Uint32Array(staging.getMappedRange())[0];
}};
window.write = (value, words = 1) =>
  queue.writeBuffer(buffer, 0, new Uint32Array(words).fill(value));
window.work = () => submit((encoder) => {{
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(1);
  pass.end();
}});
window.read = () => readBy((encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, 4));
window.paint = (value) => {{
  const context = new OffscreenCanvas(1, 1).getContext("webgpu");
  context.configure({{device, format: "rgba8unorm", usage: 1 | 2}});
  queue.writeTexture({{texture: context.getCurrentTexture()}}, Uint32Array.of(value), {{}}, [1]);
  const flat = new OffscreenCanvas(1, 1).getContext("2d");
  flat.drawImage(context.canvas.transferToImageBitmap(), 0, 0);
  return new Uint32Array(flat.getImageData(0, 0, 1, 1).data.buffer)[0];
}};
window.stall = (requests) => {{
  const request = new XMLHttpRequest();
  for (let n = 0; n < requests; n++) request.open("GET", "main.js", false), request.send();
}};"""


@contextmanager
def timed_tab(browser, script, expected_errors=(), **options):
    site = {
        "index.html": b"<script type=module src=main.js></script>",
        "main.js": f"{script}\nwindow.done = true;".encode(),
    }
    steps = [ge.WaitUntil("window.done")]
    walkthrough = ge.Walkthrough(folder="site", steps=steps, expected_errors=expected_errors)
    with opened(browser, site, walkthrough, stopwatch=stopwatch_settings(), **options) as tab:
        tab.walker.take(steps[0], [])
        yield tab


@pytest.fixture(scope="module")
def tab(browser):
    with timed_tab(browser, SMALL_PAGE, probe=True) as tab:
        yield tab


def gpu_ns(batch):
    return batch.row[3] - batch.row[2]


@pytest.mark.parametrize("limits", ["", SMALL_BUFFERS], ids=["whole", "in pieces"])
def test_random_writes_give_the_same_bits_and_errors_in_a_batch(browser, limits):
    with timed_tab(browser, limits + RANDOM, expected_errors=["."]) as tab:
        for seed in range(2):
            call = f"upload({seed + len(limits)}, 300)"
            plain = tab.page.evaluate(f"{call}.then(() => outcome)")
            time_batch(tab, call, 1)
            timed = tab.page.evaluate("outcome")
            assert timed["notes"] == plain["notes"]
            assert 100 < plain["accepted"] < 300
            assert plain["staged"] == 0
            if limits:
                assert timed["staged"] > plain["accepted"]
            else:
                assert timed["staged"] == plain["accepted"]


def test_the_uploads_before_a_submission_have_one_span_and_two_passes(tab):
    call = "write(1), write(2), work()"
    assert time_batch(tab, "work()", 3)[1:] == (3, 3)
    assert time_batch(tab, call, 3)[1:] == (9, 6)
    repeats = most_repeats(3)
    assert time_batch(tab, call, repeats).spans == 2 * repeats
    with pytest.raises(Stopped, match=r"more than the 2048 passes .* uploads"):
        time_batch(tab, call, 683)


def test_a_large_upload_takes_gpu_time(tab):
    small, large = (
        min(gpu_ns(time_batch(tab, f"write(1, {words}), work()", 1)) for _ in range(4))
        for words in (1, 1 << 23)
    )
    assert large > 2 * small


def test_javascript_between_two_writes_takes_no_gpu_time(tab):
    batches = [time_batch(tab, "write(1), stall(30), write(2), work()", 1) for _ in range(3)]
    assert min(gpu_ns(batch) / batch.row[0] for batch in batches) < 0.5


def test_a_write_after_the_last_submission_arrives_and_counts(tab):
    assert time_batch(tab, "work(), write(7)", 1).spans == 2
    assert tab.page.evaluate("read()") == 7


def test_a_write_to_a_canvas_arrives_before_it_is_shown(tab):
    assert time_batch(tab, "window.shown = paint(0xff030201), work()", 1).spans == 2
    assert tab.page.evaluate("shown") == 0xFF030201


def test_uploads_alone_are_no_work(tab):
    with pytest.raises(Stopped, match="submits no work"):
        time_batch(tab, "write(1)", 2)


def test_a_probe_keeps_and_restores_inputs_after_their_uploads(tab):
    for value in (10, 20):
        ask(tab.page.main_frame, "startProbe", 0)
        time_batch(tab, f"write({value}), work()", 1)
        ask(tab.page.main_frame, "endProbe")
        assert tab.page.evaluate("read()") == 11
