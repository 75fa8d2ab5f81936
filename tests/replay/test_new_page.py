"""From `new --page` to published evidence."""

import shutil

import pytest

from gpu_evidence.cli.new import new
from gpu_evidence.errors import SetupError
from support import (
    cli,
    edit,
    expect,
    measured,
    read,
    rehash,
    run_folder,
    run_here,
    summaries,
    verdicts,
    write_experiment,
)
from visits import DEVICE, WORK

DRAWS = (
    DEVICE
    + """
const module = device.createShaderModule({ label: "wedge", code: `
  @vertex fn corner(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(f32(n & 1), f32(n >> 1), 0, 1);
  }
  @fragment fn shade() -> @location(0) vec4f { return vec4f(1, 0.5, 0, 1); }` });
const format = navigator.gpu.getPreferredCanvasFormat();
const fragment = { module, targets: [{ format }] };
const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment });
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format });
const encoder = device.createCommandEncoder(), view = context.getCurrentTexture().createView();
const colour = { view, loadOp: "clear", storeOp: "store" };
const pass = encoder.beginRenderPass({ colorAttachments: [colour] });
pass.setPipeline(pipeline);
pass.draw(3);
pass.end();
device.queue.submit([encoder.finish()]);
"""
)
COMPUTES = f"""{DEVICE} {WORK}
const read = device.createBuffer({{ size: 1 << 19, usage: 9 }});
device.queue.writeBuffer(read, 0, new Uint8Array(read.size).map(() => 256 * Math.random()));
await read.mapAsync(1);
read.getMappedRange();
"""
PAGE = '<canvas width=8 height=8></canvas><script type=module src="../lib/main.js"></script>'


def write_app(home, script):
    write_experiment(home / "app/my demo", index_html=PAGE)
    write_experiment(home / "app/lib", main_js=script, notes_txt="not for readers")


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    home = tmp_path_factory.mktemp("drawn")
    write_app(home, DRAWS)
    expect(cli(home, "new", "wedge", "--page", "app/my demo", "--root", "app"), 0)
    expect(run_here(home, backends="wgpu,strict"), 0)
    return home


def test_a_page_that_draws_is_green_as_written_and_agrees_with_chrome(drawn):
    assert set(verdicts(drawn, "wedge").items()) == {
        (name, "pass") for name in ("reference", "chrome", "wgpu", "strict")
    }
    checks = summaries(drawn / "evidence", "wedge")["wgpu-swiftshader"]["checks"]
    assert "canvas agrees with Chrome" in [check["name"] for check in checks]
    assert "fn corner" in (run_folder(drawn, "strict", "wedge") / "shaders/wedge.wgsl").read_text()


def test_only_what_the_page_loaded_is_published(drawn):
    assert list(drawn.glob("evidence/pages/**/main.js"))
    assert not list(drawn.glob("evidence/**/notes.txt"))


def test_verify_judges_the_replays_again_and_knows_the_recording(drawn, tmp_path):
    expect(cli(drawn, "verify", "evidence", "--source", "."), 0, "4 summaries judged again")
    shutil.copytree(drawn / "evidence", tmp_path / "evidence")
    (run_folder(tmp_path, "chrome", "wedge") / "recording.zip").write_bytes(b"another")
    rehash(tmp_path / "evidence")
    verified = cli(drawn, "verify", tmp_path / "evidence", "--source", ".")
    expect(verified, 1, "recording.zip is not the file that its record names")


@pytest.mark.slow
def test_replays_are_kept_imported_and_outdated_with_the_browsers_run(drawn, tmp_path):
    home = shutil.copytree(drawn, tmp_path / "home", symlinks=True)
    assert measured(expect(run_here(home, backends="chrome,wgpu,strict"), 0)) == []
    expect(cli(home, "import", "evidence", "--evidence", "other", "--source", "."), 0)
    assert summaries(home / "other", "wedge") == summaries(home / "evidence", "wedge")
    assert list(home.glob("other/runs/*/wedge/recording.zip"))

    edit(home / "app/lib/main.js", "1, 0.5, 0, 1", "1, 0.25, 0, 1")
    assert measured(expect(run_here(home), 0)) == ["wedge on chrome", "wedge on wgpu"]
    assert verdicts(home, "wedge")["strict"] == "outdated"

    video = "const source = new VideoFrame(document.querySelector('canvas'), { timestamp: 0 });"
    with (home / "app/lib/main.js").open("a") as script:
        script.write(f"{video} device.importExternalTexture({{ source }}); source.close();")
    expect(run_here(home), 0, "not replayed: the page calls importExternalTexture")
    assert [verdicts(home, "wedge")[name] for name in ("chrome", "wgpu")] == ["pass", "skipped"]
    expect(cli(home, "verify", "evidence", "--source", "."), 0)
    expect(cli(home, "check", "wedge"), 0, "wgpu-swiftshader: skipped")


@pytest.mark.slow
def test_a_page_without_a_picture_is_judged_by_its_readbacks(tmp_path):
    write_app(tmp_path, COMPUTES)
    expect(cli(tmp_path, "new", "sums", "--page", "app/my demo/index.html?n=1", "--root", "app"), 0)
    assert "CaptureReadbacks" in (tmp_path / "sums/experiment.py").read_text()
    expect(run_here(tmp_path), 0)
    checks = summaries(tmp_path / "evidence", "sums")["wgpu-swiftshader"]["checks"]
    assert "readbacks agrees with Chrome" in [check["name"] for check in checks]
    chrome = run_folder(tmp_path, "chrome", "sums")
    assert not (chrome / "recording.zip").exists()
    assert len(read(chrome / "record.json")["recording"]["sha256"]) == 64


@pytest.mark.slow
def test_an_abort_of_wgpu_leaves_chromes_run_standing(tmp_path):
    # Chrome reports this submission as an error, and wgpu ends its process.
    misuse = """const dead = device.createBuffer({ size: 4, usage: 8 });
    const late = device.createCommandEncoder();
    late.clearBuffer(dead);
    const commands = late.finish();
    dead.destroy();
    device.queue.submit([commands]);"""
    write_app(tmp_path, DRAWS + misuse)
    made = cli(tmp_path, "new", "late", "--page", "app/my demo", "--root", "app")
    expect(made, 0, "It will be red as it is: GPUValidationError")
    expect(cli(tmp_path, "check", "late", "--backend", "wgpu"), 1, "the page failed in Chrome")
    edit(tmp_path / "late/experiment.py", "steps=", 'expected_errors=["destroyed"], steps=')
    expect(cli(tmp_path, "check", "late", "--backend", "wgpu"), 0, "the measurement crashed")


@pytest.mark.parametrize(
    ("page", "root", "words"),
    [
        ("app/gone.html", None, "does not exist"),
        ("app/lib/main.js", None, "is not an HTML file"),
        ("https://example.org/", None, "is an address"),
        ("app/my demo", "app/lib", "is not inside the root"),
        ("", "app", "needs --page"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, monkeypatch, page, root, words):
    write_app(tmp_path, DRAWS)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SetupError, match=words):
        new("demo", page=page, root=root and tmp_path / root)
    assert not (tmp_path / "demo").exists()


@pytest.mark.slow
def test_a_picture_that_comes_late_on_a_detached_canvas_is_found(tmp_path):
    script = DRAWS.replace('document.querySelector("canvas")', "new OffscreenCanvas(8, 8)")
    wait = f"{WORK} await new Promise((resolve) => setTimeout(resolve, 1000));"
    write_app(tmp_path, script.replace("const format", f"{wait} const format"))
    expect(cli(tmp_path, "new", "late", "--page", "app/my demo", "--root", "app"), 0)
    steps = '[ge.Frames(100), ge.CaptureCanvas("canvas", "OffscreenCanvas")]'
    assert steps in (tmp_path / "late/experiment.py").read_text()
    expect(cli(tmp_path, "check", "late"), 0)


def test_a_root_that_is_too_deep_is_corrected(tmp_path):
    write_app(tmp_path, DRAWS)
    expect(cli(tmp_path, "new", "demo", "--page", "app/my demo"), 2, "Add --root app")
    assert not (tmp_path / "demo").exists()
