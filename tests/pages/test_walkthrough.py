"""An existing page, with the habits of real ones: it keeps its last PASS and swallows errors."""

import pytest

from support import cli, expect, failed_checks, read, run_folder, run_here, write_experiment

PAGE = """<!doctype html>
<select id="mode"><option>double<option>triple
<option>silent<option>wrong<option>invalid<option>lost<option>async</select>
<button id="run" disabled>Run</button> <button id="save">Save</button>
<p id="hint">Shows PASS or FAIL</p><pre id="log"></pre>
<div id="swatch" style="width: 8px; height: 8px; background: #0f0"></div>
<script type="module" src="/main.js"></script>
"""
SCRIPT = """
const [mode, run, save, log] = document.querySelectorAll("select, button, pre");
const file = await fetch(new URL(location).searchParams.get("data"));
const input = new Uint32Array(await file.arrayBuffer());
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const encoder = device.createCommandEncoder();
encoder.beginComputePass().end();
device.queue.submit([encoder.finish()]);
run.disabled = false;
run.onclick = async () => {
  log.textContent += "running\\n";
  if (mode.value === "silent") return log.replaceChildren(...log.textContent.split(/(?<=\\n)/));
  if (mode.value === "wrong") return log.textContent += "FAIL: sum is 7\\n";
  if (mode.value === "lost") await fetch("gone.bin");
  if (mode.value === "invalid") device.createBuffer({ size: 4, usage: 0 });
  const compute = { module: device.createShaderModule({ code: "" }) };
  const build = () => device.createComputePipelineAsync({ layout: "auto", compute });
  if (mode.value === "async") await build().catch(() => {});
  await new Promise((resolve) => setTimeout(resolve, 300));
  window.result = [...input].map((n) => n * (mode.value === "triple" ? 3 : 2));
  log.textContent += "PASS\\n";
};
save.onclick = () => {
  const href = URL.createObjectURL(new Blob([JSON.stringify(window.result)]));
  Object.assign(document.createElement("a"), { href, download: "result.json" }).click();
};
"""
EXPERIMENT = """
import numpy as np
import gpu_evidence.api as ge

def judge(reference, run):
    page = run["page"]
    yield ge.equal("swatch", page["swatch"][4, 4], [0, 255, 0, 255], "")
    yield ge.equal("doubled", page.json("first"), 2 * reference["input"], "")
    yield ge.equal("tripled", page.json("second"), 3 * reference["input"], "")
    yield ge.Figure("log", page.text("log"))

experiment = ge.Experiment(reference=lambda scale: {{"input": np.arange(1, 4)}}, judge=judge)
"""
WALKTHROUGH = """
import gpu_evidence.api as ge

walkthrough = ge.Walkthrough(
    folder="../site",
    entry="index.html?data=input.bin",
    files=lambda reference: {{"input.bin": reference["input"].astype("uint32")}},
    fails_on={{"body": "FAIL"}},
    patience=4,
    steps=[
        ge.Click("#run"), ge.WaitForText("#log", "PASS"), ge.CaptureDownload("first", "#save"),
        ge.Select("#mode", "{mode}"), ge.Click("#run"),
        {steps},
        ge.CaptureScreenshot("swatch", "#swatch"),
    ],
)
"""
PROPER = 'ge.CaptureValue("second", "window.result"), ge.CaptureText("log", "#log")'
WAIT = 'ge.WaitForText("#log", "PASS")'
FAILURES = {
    "stale_text": ("silent", WAIT, "#log got no new text with 'PASS'"),
    "stale_value": ("silent", PROPER, "window.result got no new value"),
    "stale_flag": ("silent", 'ge.WaitUntil("window.result")', "did not turn from false to true"),
    "stale_file": (
        "silent",
        'ge.CaptureDownload("second", "#save")',
        "second is the same file as first",
    ),
    "declared": (
        "wrong",
        WAIT,
        "walkthrough.py:12 PageFailure: the page says in body: FAIL: sum is 7",
    ),
    "swallowed": ("invalid", WAIT, "GPUValidationError"),
    "rejected": ("async", WAIT, "GPUPipelineError"),
    "request": ("lost", WAIT, "RequestFailed: /gone.bin: 404"),
}


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    home = tmp_path_factory.mktemp("walkthrough")
    write_experiment(home / "site", index_html=PAGE, main_js=SCRIPT)
    for name, (mode, steps, *_) in {"proper": ("triple", PROPER), **FAILURES}.items():
        walkthrough = WALKTHROUGH.format(mode=mode, steps=steps)
        write_experiment(home / name, experiment_py=EXPERIMENT.format(), walkthrough_py=walkthrough)
    expect(run_here(home, backends="chrome,wgpu"), 1, "Report:")
    return home


def test_captures_are_judged_in_python_and_labelled(walked):
    folder = run_folder(walked, "chrome", "proper")
    summary = read(folder / "summary.json")
    assert (folder.parent.name, summary["verdict"]) == ("chrome-swiftshader", "pass")
    assert summary["figures"]["log"] == "running\nPASS"
    assert [c["name"] for c in summary["checks"] if c.get("self_reported")] == [
        "doubled",
        "tripled",
    ]
    assert (walked / "evidence/pages/proper/site/input.bin").stat().st_size == 12
    assert "proper" not in expect(cli(walked, "verify", "evidence", "--source", "."), 1)


@pytest.mark.parametrize("name", FAILURES)
def test_what_a_page_hides_still_fails(walked, name):
    failures = failed_checks(read(run_folder(walked, "chrome", name) / "summary.json"))
    assert FAILURES[name][2] in failures["no errors"]
