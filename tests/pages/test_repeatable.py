"""Seeded chance, the virtual clock, canvases, and the stock judge."""

import textwrap
import time
from functools import partial

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.existing import add_second_visit, visit
from support import cli, expect, read, run_folder, run_here, write_experiment
from visits import DEVICE, DONE, WORK, WORKING, errors, run_of, walk

PAINTER = f"""async function painter(canvas) {{
  {DEVICE}
  const context = canvas.getContext("webgpu");
  context.configure({{device, format: "bgra8unorm"}});
  return (...clearValue) => {{
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const colorAttachments = [{{view, clearValue, loadOp: "clear", storeOp: "store"}}];
    encoder.beginRenderPass({{colorAttachments}}).end();
    device.queue.submit([encoder.finish()]);
  }};
}}"""
NOTES = """const notes = [];
const note = (what) => notes.push([what, Math.random(), Date.now(), performance.now()]);
note([crypto.randomUUID(), ...crypto.getRandomValues(new Uint8Array(2)), String(new Date())]);
"""


class Slow(dict):
    """A site that is late with one file."""

    late = ""

    def get(self, name):
        time.sleep(0.15 if name == self.late else 0)
        return super().get(name)


def test_a_page_does_the_same_however_long_its_assets_take(browser):
    script = f"""{NOTES} {WORKING} window.notes = notes;
    for (const name of ["one", "two"]) {{
      new Worker("helper.js", {{name}}).onmessage = ({{data}}) => window[name] = data;
    }}
    const frame = (time) => {{
      note(["frame", time, Boolean(window.one), bar.clientWidth]);
      if (time < 20) {{
        for (const name of "ab") {{
          Object.assign(new Image(), {{onerror: () => note(name + "?"), src: name}});
        }}
        for (const name of "ab") fetch(name).then((r) => r.text()).then(note);
      }} else if (time < 40) import("./c.js").then(() => note("c"));
      requestAnimationFrame(frame);
    }};
    requestAnimationFrame(frame);
    setTimeout(note, 60, "timer");"""
    helper = f'{NOTES} fetch("a").then(() => postMessage([name, notes, crossOriginIsolated]));'
    page = """<style>@keyframes grow { to { width: 60px } }</style>
    <p id=bar style="width: 0; animation: grow 1s linear"><script type=module src=main.js></script>
    """
    texts = {"index.html": page, "main.js": script, "helper.js": helper, "c.js": "", "a": "a"}
    site = Slow({name: text.encode() for name, text in (texts | {"b": "b"}).items()})
    steps = [ge.Frames(4), ge.CaptureCall("seen", "[notes, one, two, [innerWidth, innerHeight]]")]
    walkthrough = ge.Walkthrough(folder="site", steps=steps, viewport=(320, 200))
    visits = []
    for site.late in ("a", "c.js"):
        visits.append(run_of(visit(browser, site, walkthrough, str))["page"].json("seen"))
    assert visits[0] == visits[1]
    notes, one, two, size = visits[0]
    frames = [["frame", pytest.approx(n * 1000 / 60), True, n] for n in (1, 2, 3, 4)]
    order = [frames[0], "a?", "b?", "a", "b", frames[1], "c", frames[2], "timer", frames[3]]
    assert [what for what, *_ in notes[1:]] == order
    assert len({row[1] for row in notes + one[1] + two[1]}) == len(notes) + 2
    assert (one[0], one[2], size) == ("one", True, [320, 200])


def test_a_page_that_lets_time_pass_by_itself_is_waited_for(browser):
    script = f"""{WORKING}
    await new Promise((resolve) => setTimeout(resolve, 100));
    cover.remove();
    await new Promise((resolve) => go.onclick = resolve);
    for (const start = performance.now(); performance.now() < start + 500;);
    for (const start = Date.now(); Date.now() < start + 100;) {{
      await new Promise(requestAnimationFrame);
    }}
    await go.animate({{opacity: 0}}, 50).finished;
    const worker = new Worker(URL.createObjectURL(new Blob(["setTimeout(postMessage, 20, 1)"])));
    worker.onmessage = () => log.textContent = "PASS";"""
    body = '<button id=go>Go</button><p id=log><div id=cover style="position: fixed; inset: 0">'
    steps = [ge.Click("#go"), ge.WaitForText("#log", "PASS")]
    assert not errors(walk(browser, script, steps, body=body + "</div>"))


def test_a_page_that_times_itself_keeps_the_real_clock(browser):
    steps = [ge.Frames(1), ge.CaptureCall("now", "Date.now()")]
    now = run_of(walk(browser, WORKING, steps, timed=True))["page"].json("now")
    assert abs(now / 1000 - time.time()) < 60


@pytest.mark.slow
def test_a_page_that_is_never_at_rest_still_gets_its_timers(browser):
    script = f"""{DEVICE} setTimeout(() => window.done = true, 300);
    for (;;) {{ {WORK} await device.queue.onSubmittedWorkDone(); }}"""
    assert not errors(walk(browser, script, [DONE, ge.Frames(3)], patience=6))


def test_canvases_are_read_after_they_were_presented_and_from_a_worker(browser):
    worker = f"""{PAINTER} onmessage = async ({{data}}) => {{
      const paint = await painter(data.canvas);
      let frames = 0;
      const frame = () => (paint(++frames / 255, 0, 0, 1), requestAnimationFrame(frame));
      requestAnimationFrame(frame);
    }};"""
    script = f"""{PAINTER} flat.getContext("2d").fillRect(0, 0, 1, 1);
    const canvas = far.transferControlToOffscreen();
    new Worker("worker.js").postMessage({{canvas}}, [canvas]);
    (await painter(near))(0, 0.2, 1, 1);"""
    body = "".join(f"<canvas id={n} width=3 height=2></canvas>" for n in ("flat", "near", "far"))
    steps = [ge.Frames(5), ge.CaptureCanvas("near"), ge.CaptureCanvas("far", "#far")]
    seen = walk(browser, script, steps, body=body, files={"worker.js": worker})
    page = run_of(seen)["page"]
    assert page["near"].tolist() == [[[0, 51, 255, 255]] * 3] * 2
    assert page["far"].tolist() == [[[5, 0, 0, 255]] * 3] * 2
    assert seen.case.work.submissions == 6

    def failures(first, second):
        once, again = (walked(seen, picture) for picture in (first, second))
        add_second_visit(once, again)
        checks = (c for c in ge.page_checks({}, run_of(once)) if isinstance(c, ge.Check))
        return [check.name for check in checks if not check.passed]

    drawn = np.concatenate([page["near"], page["far"]])
    assert failures(drawn, drawn) == []
    assert failures(drawn, drawn[::-1]) == ["near repeats itself"]
    assert failures(page["near"], page["near"]) == ["near draws something"]


def test_a_canvas_that_has_lost_its_picture_is_captured_blank(browser):
    afterwards = {
        "kept": "",
        "resized": "resized.height = 1",
        "configured": "painter(configured)",
        "unconfigured": 'unconfigured.getContext("webgpu").unconfigure()',
        "skipped": 'skipped.getContext("webgpu").getCurrentTexture()',
    }
    script = f"""{PAINTER} const detached = new OffscreenCanvas(1, 1);
    for (const canvas of [...document.querySelectorAll("canvas"), detached]) {{
      (await painter(canvas))(1, 1, 1, 1);
    }}
    setTimeout(() => {{ detached.width = 2; {";".join(afterwards.values())} }}, 40);
    requestAnimationFrame(() => {{}});"""
    body = "".join(f"<canvas id={name} width=1 height=1></canvas>" for name in afterwards)
    steps = [ge.Frames(4), ge.CaptureCanvas("detached", "OffscreenCanvas")]
    steps += [ge.CaptureCanvas(name, f"#{name}") for name in afterwards]
    page = run_of(walk(browser, script, steps, body=body))["page"]
    assert [name for name in ["detached", *afterwards] if page[name].any()] == ["detached", "kept"]


@pytest.mark.parametrize(("mode", "shows"), [("opaque", False), ("premultiplied", True)])
def test_black_on_nothing_shows_only_on_a_transparent_canvas(browser, mode, shows):
    script = f"""{WORKING} const context = pair.getContext("webgpu");
    context.configure({{device, format: "rgba8unorm", usage: 2, alphaMode: "{mode}"}});
    const to = {{texture: context.getCurrentTexture()}};
    device.queue.writeTexture(to, Uint8Array.of(0, 0, 0, 255), {{}}, [1]);"""
    body = "<canvas id=pair width=2 height=1></canvas>"
    run = run_of(walk(browser, script, [ge.CaptureCanvas("pair")], body=body))
    assert next(c for c in ge.page_checks({}, run) if isinstance(c, ge.Check)).passed == shows


def walked(seen, picture):
    case = type(seen.case)("page", read_from_gpu=["near"])
    return type(seen)(case, {"near": picture}, seen.adapters, False)


def test_frames_pass_while_a_key_is_held_and_reach_a_frame_on_the_next_page(browser):
    inner = f"""<canvas width=1 height=1></canvas><script type=module>{PAINTER}
    const paint = await painter(document.querySelector("canvas"));
    let [held, frames] = [false, 0];
    parent.onkeydown = parent.onkeyup = (event) => held = event.type === "keydown";
    const frame = () => (paint((frames += held) / 255, 0, 0, 1), requestAnimationFrame(frame));
    requestAnimationFrame(frame);</script>"""
    files = {"next.html": "<iframe src=inner.html></iframe>", "inner.html": inner}
    steps = [ge.Click("a"), ge.Frames(2), ge.Press("Shift+KeyW", seconds=0.1), ge.Frames(1)]
    steps += [ge.CaptureCanvas("held")]
    seen = walk(browser, "", steps, body="<a href=next.html>next</a>", files=files)
    assert run_of(seen)["page"]["held"].tolist() == [[[6, 0, 0, 255]]]


def test_a_promise_that_is_pending_at_an_action_does_not_stop_the_walk(browser):
    script = f"{WORKING} window.answer = new Promise((resolve) => go.onclick = () => resolve(7));"
    steps = [ge.Click("#go"), ge.CaptureValue("answer", "window.answer")]
    seen = walk(browser, script, steps, body="<button id=go>Go</button>")
    assert run_of(seen)["page"].json("answer") == 7


@pytest.mark.slow
def test_a_baseline_is_accepted_only_from_a_sound_run_and_holds_under_any_judge(tmp_path):
    experiment = """
    import gpu_evidence.api as ge
    walkthrough = ge.Walkthrough(folder="site", steps=[ge.CaptureCanvas("canvas")])
    def judge(reference, run):
        yield ge.at_most("dim", run["page"]["canvas"][..., 0], 200, "")
    experiment = ge.Experiment(judge=judge)
    """
    write_experiment(tmp_path / "red", experiment_py=textwrap.dedent(experiment))

    def paint(red):
        script = f'{PAINTER} (await painter(document.querySelector("canvas")))({red}, 0, 0, 1);'
        page = f"<canvas></canvas><script type=module>{script}</script>"
        (tmp_path / "red/site").mkdir(exist_ok=True)
        (tmp_path / "red/site/index.html").write_text(page)

    accept = partial(cli, tmp_path, "accept", "red", "--adapter", "software")
    paint(1)
    expect(accept(), 1, "not accepted", "FAIL dim")
    assert not (tmp_path / "red/baselines").exists()
    paint(0.2)
    expect(accept(), 0, "canvas: new")
    paint(0.4)
    expect(run_here(tmp_path, backends="chrome"), 1, "canvas matches its baseline")
    summary = read(run_folder(tmp_path, "chrome", "red") / "summary.json")
    assert len(summary["pictures"]) == 3
    expect(accept(), 0, "canvas: changed")
    assert "measure" not in expect(run_here(tmp_path, backends="chrome"), 0)
