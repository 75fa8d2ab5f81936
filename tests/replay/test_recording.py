"""What a page asks of WebGPU, in whatever way, gives the same in wgpu."""

from pathlib import Path

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.recording.tapes import LIMITS
from replays import judged, recorded, replayed, said
from visits import DONE, WORKING

BUFFERS = ["writes", "mapped", "copies", "computed", "rounded", "occlusion", "times"]
TEXTURES = [
    "flipped",
    "premultiplied",
    "rgba16float",
    "r8unorm",
    "rgb10a2unorm",
    "layers",
    "painted",
]


@pytest.fixture(scope="module")
def every_call(browser):
    steps = [DONE, *(ge.CaptureBuffer(name, name, "uint32") for name in BUFFERS)]
    steps += [*(ge.CaptureTexture(name, name) for name in TEXTURES), ge.CaptureCanvas("canvas")]
    script = Path(__file__).with_name("every_call.js").read_text()
    return recorded(browser, script, steps, body="<canvas id=second width=3 height=2></canvas>")


@pytest.fixture(scope="module")
def in_wgpu(every_call):
    run = replayed(every_call)
    assert not run.record.replay.obstacle
    return run


@pytest.mark.parametrize("name", [*BUFFERS[:-1], *TEXTURES, "canvas"])
def test_every_form_of_a_call_gives_chromes_bits(every_call, in_wgpu, name):
    expected = every_call.arrays[f"page/{name}"]
    assert expected.any()
    np.testing.assert_array_equal(in_wgpu["page"][name], expected, strict=True)


def test_recording_leaves_the_pages_results_as_they_are(every_call):
    assert every_call.arrays["page/writes"][:10].tolist() == [3, 4, 5, 6, 10, 15, 16, 0, 77, 77]
    computed = every_call.arrays["page/computed"].reshape(4, -1)[:, :4]
    assert computed.tolist() == [[3, 6, 9, 12], [3, 6, 9, 0], [3, 6, 0, 0], [3, 0, 0, 0]]


def test_the_pages_own_readbacks_are_compared_but_no_timestamps(in_wgpu):
    assert in_wgpu["page"]["own readbacks"].view("uint32").tolist() == [34, 35]
    summary = judged(in_wgpu, judge=lambda *_: [])
    assert summary.verdict == "pass"
    assert "own readbacks agrees with Chrome" in [check.name for check in summary.checks]
    assert "times: not checked: agreement with Chrome, since it holds timestamps" in said(summary)


def test_strict_follows_every_form_too(every_call):
    run = replayed(every_call, "strict")
    assert not run.record.replay.obstacle
    assert not run.record.cases[0].hazards
    assert (run["page"]["computed"] == every_call.arrays["page/computed"]).all()
    assert {"shaders/scale.wgsl", "shaders/corner.wgsl"} <= run.arrays.keys()


def filling(value, then):
    return f"""(async () => {{ {WORKING}
      const read = device.createBuffer({{ size: 4, usage: 9 }});
      device.queue.writeBuffer(read, 0, Uint32Array.of({value}));
      await read.mapAsync(1);
      read.getMappedRange();
      {then}
    }})();"""


def test_frames_and_workers_are_recorded_even_if_they_end(browser):
    files = {
        "frame.html": f"<script>{filling(1, 'parent.postMessage(0)')}</script>",
        "ended.js": filling(2, "postMessage(0)"),
        "closing.js": filling(3, "postMessage(0); close()"),
        "shared.js": f"onconnect = ({{ports}}) => {filling(4, 'ports[0].postMessage(0)')}",
    }
    script = f"""
    const heard = (from) => new Promise((resolve) => from.onmessage = resolve);
    const frame = Object.assign(document.createElement("iframe"), {{ src: "frame.html" }});
    document.body.append(frame);
    await heard(window);
    frame.remove();
    const worker = new Worker("ended.js");
    await heard(worker);
    worker.terminate();
    await heard(new Worker("closing.js"));
    await heard(new SharedWorker("shared.js").port);
    {filling(5, "window.done = true")}"""
    steps = [DONE, ge.CaptureReadbacks("all")]
    visited = recorded(browser, script, steps, body="<body>", files=files)
    assert sorted(visited.arrays["page/all"].view("uint32")) == [1, 2, 3, 4, 5]
    assert (replayed(visited)["page"]["all"] == visited.arrays["page/all"]).all()


VIDEO = """const canvas = new OffscreenCanvas(2, 2);
canvas.getContext("2d").fillRect(0, 0, 1, 1);
const source = new VideoFrame(canvas, { timestamp: 0 });
device.importExternalTexture({ source });
source.close();"""
REFUSED = """const code = "const one = bitcast<f32>(1u); @compute @workgroup_size(1) fn f() {}";
const module = device.createShaderModule({ code });
const [encoder, layout] = [device.createCommandEncoder(), "auto"];
encoder.beginComputePass().setPipeline(device.createComputePipeline({ layout, compute: {module} }));
"""
IN_A_FRAME = """const frame = document.head.appendChild(document.createElement("iframe"));
const theirs = frame.contentWindow.GPUDevice.prototype.createCommandEncoder.call(device);
frame.contentWindow.GPUQueue.prototype.submit.call(device.queue, [theirs.finish()]);"""
OBSTACLES = {
    "the page calls importExternalTexture": VIDEO,
    "wgpu refuses what Chrome took: shaders/compute.wgsl:1": REFUSED,
    "one frame's WebGPU objects in another": IN_A_FRAME,
    "more than 100 calls": "for (let n = 0; n < 9000; n++) device.createCommandEncoder();",
    "no result of it could be checked": "",
}


@pytest.mark.parametrize("named", OBSTACLES)
def test_what_cannot_be_replayed_is_named_and_is_no_pass(browser, monkeypatch, named):
    monkeypatch.setitem(LIMITS, "calls", 100)
    visited = recorded(browser, f"{WORKING} {OBSTACLES[named]} window.done = true;", [DONE])
    summary = judged(replayed(visited))
    assert (summary.verdict, summary.checks) == ("skipped", [])
    assert named in summary.remarks[0].text
