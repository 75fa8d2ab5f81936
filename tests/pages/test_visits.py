"""Many small pages, walked through in one browser."""

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import FAILURE_SCREENSHOT, GpuWork
from gpu_evidence.judge.pages import page_findings
from visits import DEVICE, DONE, WORK, WORKING, errors, run_of, walk


def faulty(name, before="", after=""):
    """A script that works, makes an error with `name` in it, and says that all went well."""
    mistake = f'device.createBuffer({{label: "{name}", size: 4, usage: 0}});'
    say = f"(globalThis.parent ?? self).postMessage?.(1, {{targetOrigin: '*'}}); {after}"
    return f"(async () => {{ {WORKING} {before} {mistake} {say} }})();"


def test_errors_are_found_wherever_they_hide(browser):
    handler = (
        "device.onuncapturederror = (e) => (e.preventDefault(), e.stopImmediatePropagation());"
    )
    files = {
        "classic.js": '"use strict";\nif ((function () { return this })()) throw "sloppy";'
        + faulty("classic", handler),
        "module.js": 'import "./imported.js";',
        "imported.js": faulty("imported"),
        "outer.js": 'new Worker("nested.js").onmessage = () => postMessage(1);',
        "nested.js": faulty("nested"),
        "unpopped.js": faulty("unpopped", 'device.pushErrorScope("validation");'),
        "popped.js": faulty(
            "popped", 'device.pushErrorScope("validation");', "device.popErrorScope()"
        ),
        "closed.js": faulty("closed", after="close()"),
        "shared.js": faulty("shared"),
        "logged.js": 'console.error("logged", {code: 7}); postMessage(1);',
        "frame.html": f"<script>{faulty('frame')}</script>",
        "blob.txt": faulty("blob"),
        "srcdoc.txt": f"<script>{faulty('srcdoc')}</script>",
    }
    script = """
    const text = async (name) => (await fetch(name)).text();
    const blob = URL.createObjectURL(new Blob([await text("blob.txt")]));
    const names = ["classic", "outer", "unpopped", "popped", "closed", "logged"];
    const workers = [...names.map((name) => `${name}.js`), blob].map((url) => new Worker(url));
    URL.revokeObjectURL(blob);
    workers.push(new Worker("module.js", {type: "module"}));
    new SharedWorker("shared.js");
    let waiting = workers.length + 2;
    onmessage = () => --waiting || setTimeout(() => window.done = true, 300);
    for (const worker of workers) worker.onmessage = () => (worker.terminate(), onmessage());
    for (const source of [{src: "frame.html"}, {srcdoc: await text("srcdoc.txt")}]) {
      document.body.append(Object.assign(document.createElement("iframe"), source));
    }"""
    expected = ["^GPUValidationError", "^ConsoleError: logged"]
    seen = walk(browser, script, body="<body>", files=files, expected_errors=expected)
    assert not seen.case.errors
    found = "\n".join(map(str, seen.case.expected_errors))
    places = ["classic", "imported", "nested", "unpopped", "popped", "closed", "shared", "blob"]
    places += ["frame", "srcdoc"]
    assert [place for place in places if f'"{place}"' not in found] == []
    assert 'logged {"code":7}' in found
    assert seen.case.work == GpuWork(submissions=10, compute_passes=10, render_passes=0)


def test_a_page_with_a_security_policy_keeps_its_worker(browser):
    policy = """<meta http-equiv=Content-Security-Policy
    content="default-src 'self'; worker-src blob:">"""
    script = f"new Worker(URL.createObjectURL(new Blob([`{faulty('guarded')}`])));"
    assert '"guarded"' in errors(walk(browser, script, body=policy))


WEBGL = 'new OffscreenCanvas(1, 1).getContext("webgl2").drawArrays(4, 0, 3);'
EMPTY = "device.queue.submit([device.createCommandEncoder().finish()]);"
MAP = "const mapping = device.createBuffer({size: 4, usage: 1}).mapAsync(1);"
FAILURES = {
    "cpu": ("", "NoSubmission"),
    "empty": (DEVICE + EMPTY, "the page submitted nothing"),
    "webgl": (WORKING + WEBGL, "drew with WebGL"),
    "destroyed": (f"{WORKING} device.destroy(); {WORK}", "DeviceDestroyed"),
    "tidied": (f"{WORKING} device.createBuffer({{size: 4, usage: 0}}); device.destroy();", "usage"),
    "unmapped": (f"{WORKING} {MAP} device.destroy(); await mapping;", "destroyed before"),
    "missing": ('import "./gone.js";', "RequestFailed: /gone.js: 404"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_names_its_cause_first(browser, name):
    script, cause = FAILURES[name]
    seen = walk(browser, f"{script} window.done = true;")
    assert cause in str(seen.case.errors[0])


def test_a_failure_leaves_a_screenshot_and_the_console(browser):
    script = f'{WORKING} console.log("loading"); console.error("no model"); window.done = true;'
    seen = walk(browser, script, body="<body bgcolor=#00ff00>", expected_errors=["another"])
    assert errors(seen) == "ConsoleError: no model"
    assert seen.case.console[-2:] == ["log: loading", "error: no model"]
    assert seen.captures[FAILURE_SCREENSHOT][9, 9].tolist() == [0, 255, 0, 255]


@pytest.mark.slow
def test_an_element_that_never_stands_still_is_pictured(browser):
    body = """<style>@keyframes grow { to { width: 300px } }</style>
    <p style="width: 99px; height: 9px; background: #00f; animation: grow 3s linear infinite">"""
    page = run_of(walk(browser, WORKING, [ge.CaptureScreenshot("bar", "p")], body=body))["page"]
    assert page["bar"][4, 4].tolist() == [0, 0, 255, 255]


def test_a_page_still_gets_the_error_of_a_scope_that_was_looked_into(browser):
    script = f"""{WORKING} window.pop = () => device.popErrorScope().then((e) => e?.message);
    device.pushErrorScope("validation");
    device.createBuffer({{label: "mine", size: 4, usage: 0}});
    setTimeout(() => window.done = true, 150);"""
    steps = [DONE, ge.CaptureCall("popped", "pop()")]
    assert "mine" in run_of(walk(browser, script, steps, expected_errors=["mine"]))["page"].json(
        "popped"
    )


def test_values_and_calls_arrive_whole(browser):
    script = f"""{WORKING} let calls = 0;
    const parts = [BigInt64Array.of(-5n), new Uint8Array()];
    window.odd = Float32Array.of(1, NaN, -Infinity);
    window.lib = {{
      sort: async () => ({{done: true}}),
      bits: async () => new Float32Array(Uint32Array.of(9, 0x7fc00123, 1 << 31).buffer, 4),
      nested: () => ({{calls: ++calls, nan: NaN, parts}}),
    }};"""
    steps = [
        ge.CaptureValue("odd", "window.odd"),
        ge.CaptureValue("awaited", "lib.sort()"),
        ge.CaptureCall("bits", "await lib.bits()"),
        ge.CaptureCall("nested", "lib.nested()"),
    ]
    page = run_of(walk(browser, script, steps))["page"]
    np.testing.assert_equal(page.json("odd"), [1, np.nan, -np.inf])
    assert page.json("awaited") == {"done": True}
    assert page["bits"].dtype == np.float32
    assert page["bits"].view("u4").tolist() == [0x7FC00123, 1 << 31]
    np.testing.assert_equal(page.json("nested"), {"calls": 1, "nan": np.nan, "parts": [[-5], []]})


RESOURCES = f"""{WORKING}
const {{STORAGE, COPY_DST, MAP_READ}} = GPUBufferUsage;
function buffer(label, usage, value) {{
  const made = Object.assign(device.createBuffer({{size: 8, usage: usage | COPY_DST}}), {{label}});
  device.queue.writeBuffer(made, 0, Float32Array.of(value, NaN));
  return made;
}}
const out = buffer("out", STORAGE, 1);
buffer("staging", MAP_READ, 2);
buffer("twin", STORAGE, 3), buffer("twin", STORAGE, 4), buffer("twin", STORAGE, 5).destroy();
function texture(label, format, size, data, bytesPerRow) {{
  const texture = device.createTexture({{label, format, size, usage: GPUTextureUsage.COPY_DST}});
  device.queue.writeTexture({{texture}}, data, {{bytesPerRow, rowsPerImage: size[1]}}, size);
}}
texture("colour", "bgra8unorm", [1, 2], Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8), 4);
texture("layers", "r32float", [3, 1, 2], Float32Array.of(1, 2, 3, 4, 5, 6), 12);
"""


def test_buffers_and_textures_are_read_from_a_worker_and_are_not_self_reported(browser):
    steps = [
        ge.CaptureBuffer("out", "out", "float32"),
        ge.CaptureBuffer("staging", "staging", "float32"),
        ge.CaptureBuffer("twin", "twin", "float32", index=-1),
        ge.CaptureTexture("colour", "colour"),
        ge.CaptureTexture("layers", "layers"),
    ]
    script = 'new Worker("gpu.js", {type: "module"});'
    seen = walk(browser, script, steps, files={"gpu.js": RESOURCES})
    run = run_of(seen)
    page = run["page"]
    read = [page["out"], page["staging"], page["twin"]]
    np.testing.assert_equal(np.array(read), [[1, np.nan], [2, np.nan], [4, np.nan]])
    assert page["colour"].tolist() == [[[3, 2, 1, 4]], [[7, 6, 5, 8]]]
    assert page["layers"].tolist() == [[[[1], [2], [3]]], [[[4], [5], [6]]]]
    assert seen.case.work.submissions == 1
    (check,) = page_findings(lambda *_: [ge.holds("read", True, "")], None, run)
    assert not check.self_reported


COPY = "device.createCommandEncoder().copyBufferToBuffer(out, 0, buffer('to', 0, 0), 0, 8);"
STALE = [ge.Press("a"), ge.CaptureValue("x", "Promise.resolve(7)")]
REFUSALS = {
    "twins": ("", [ge.CaptureBuffer("x", "twin")], "'twin' 2 times"),
    "copied": (COPY, [ge.CaptureBuffer("x", "out")], "lacks COPY_SRC"),
    "thrown": ("", [ge.CaptureCall("x", "Promise.reject('no')")], "threw no"),
    "mistyped": ("", [ge.CaptureBuffer("x", "outt")], "'out'"),
    "stale": ("", STALE, "got no new value"),
    "untrue": ("", [ge.WaitUntil("Promise.resolve(false)")], "did not turn"),
}
SLOW = ("mistyped", "stale", "untrue")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] if n in SLOW else []) for n in REFUSALS]
)
def test_a_capture_that_cannot_be_trusted_fails(browser, name):
    script, steps, cause = REFUSALS[name]
    seen = walk(browser, RESOURCES + script, steps, patience=3 if name in SLOW else 20)
    assert cause in errors(seen)


def test_inputs_reach_a_page_that_loads_from_a_cdn_and_its_json_comes_whole(browser):
    body = """<input id=field value=old><input id=gain type=range max=2 step=0.25><pre id=log></pre>
    <div id=pad style="width: 101px; height: 101px"></div>"""
    script = f"""import {{version}} from "https://cdn.invalid/lib@1/main.js?min";
    const state = {{version, drag: []}};
    const show = (news) => log.textContent = JSON.stringify(Object.assign(state, news), null, 1);
    field.onkeydown = ({{key}}) => show({{key, text: field.value}});
    gain.oninput = () => show({{gain: gain.valueAsNumber}});
    pad.onpointerdown = pad.onpointerup = (e) => show({{drag: [...state.drag, e.offsetX]}});
    {WORKING} window.done = true;"""
    steps = [
        DONE,
        ge.Type("#field", "new"),
        ge.Press("Enter"),
        ge.Slide("#gain", 1.75),
        ge.Drag("#pad", (0.1, 0.5), (1, 0.5)),
        ge.CaptureText("state", "#log"),
    ]
    files = {"vendor/main.js": 'export * from "./v.js"', "vendor/v.js": "export const version = 1"}
    cdn = {"https://cdn.invalid/lib@1/": "vendor"}
    seen = walk(browser, script, steps, body=body, files=files, cdn=cdn)
    state = {"version": 1, "text": "new", "key": "Enter", "gain": 1.75, "drag": [10, 100]}
    assert run_of(seen)["page"].json("state") == state
