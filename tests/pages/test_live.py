"""A live page on a static host, with stand-ins for the GPUs that readers have."""

import shutil
from contextlib import ExitStack

import pytest

from gpu_evidence.backends.browser.server import serving
from gpu_evidence.errors import SetupError
from shader_bugs import BUGS
from shown import download, failed_names, press, text
from support import ROOT, edit, expect, idle, run_here

FAULTY_GPU = """
const compile = GPUDevice.prototype.createShaderModule;
GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
  return compile.call(this, { ...rest, code: code.replace("sum * x[id.x] + 1.0", %r) });
};"""
SMALL_LIMITS = """
Object.defineProperty(GPUSupportedLimits.prototype, "maxBufferSize", { get: () => 1 << 20 });"""
LIKE_HARDWARE = """
Object.defineProperty(GPUAdapter.prototype, "info", { get: () => ({ vendor: "acme" }) });"""
ENDLESS_READBACK = """
const map = GPUBuffer.prototype.mapAsync;
GPUBuffer.prototype.mapAsync = function (...given) {
  return globalThis.endless ? new Promise(() => {}) : map.apply(this, given);
};"""
COUNT_DEVICES = """
const request = GPUAdapter.prototype.requestDevice;
globalThis.losses = [];
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  const device = await request.call(this, descriptor);
  const lost = new Promise((lose) => losses.push(lose));
  return Object.defineProperty(device, "lost", { value: lost });
};"""

NAMES_IN_COLOUR = """(cells, colour) =>
  cells.filter((cell) => getComputedStyle(cell).color === colour).map((cell) => cell.innerText)"""
LINES_OF_EACH_WORD = """(code) => [...code.children].map((word) => {
  const range = new Range();
  range.selectNodeContents(word);
  return range.getClientRects().length;
})"""


@pytest.fixture
def visit(green_project, open_page):
    with ExitStack() as stack:

        def open_(script="", project=green_project, path="tiny", collect=None, **options):
            address = stack.enter_context(serving(project / "evidence", collect))
            page = open_page("about:blank", **options)
            page.add_init_script(f"{{ {script} }}")
            page.goto(f"{address}/pages/{path}/")
            idle(page)
            return page

        yield open_


def button(page, label):
    return page.get_by_role("button", name=label, exact=True)


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("sum * x[id.x] + 1.0001", "horner/values"),
        ("sum / (x[id.x] * 0.0)", "readbacks are finite"),
        ("sum * oops", "polynomial.wgsl:23"),
    ],
)
def test_a_faulty_gpu_fails_on_a_phone_and_gives_its_record(visit, tmp_path, code, failure):
    page = visit(FAULTY_GPU % code, viewport={"width": 390, "height": 800})
    press(page, "Run")
    assert text(page, "Verdict").startswith("Fail")
    failures = page.get_by_role("figure", name="Failures").inner_text()
    assert failure in failures
    assert " ≤ " not in failures
    assert "times as long" not in page.inner_text("#results")
    assert download(page, tmp_path / "record").startswith(b"GPUR")
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    checks = page.get_by_role("figure", name="Checks", exact=True)
    red = page.locator(".verdict strong").evaluate("(title) => getComputedStyle(title).color")
    assert checks.locator("td:first-child").evaluate_all(NAMES_IN_COLOUR, red) == failed_names(page)


def test_a_pass_on_a_phone_says_what_it_means_and_where_the_record_goes(visit):
    page = visit(viewport={"width": 390, "height": 800})
    press(page, "Run")
    assert "Races and overruns are not looked for in a browser" in text(page, "Verdict")
    assert page.inner_text("#results").count("95% interval") == 1
    assert "stricter test" in page.get_by_role("figure", name="Timings").inner_text()
    command = page.get_by_role("figure", name="Your record").locator("code")
    assert command.inner_text() == "gpu-evidence import tiny.gpurecord"
    for width in range(200, 391, 10):
        page.set_viewport_size({"width": width, "height": 800})
        assert command.evaluate(LINES_OF_EACH_WORD) == [1, 1, 1]
    root = page.url.removesuffix("pages/tiny/")
    page.get_by_role("link", name="send it").click()
    assert page.url == f"{root}index.html#send"


def test_every_bundled_shader_has_a_bug_for_its_page_to_find():
    experiments, covered = ROOT / "workflow/experiments", set()
    for name, bugs in BUGS.items():
        for bug in bugs:
            file = (experiments / name / bug.file).resolve()
            shaders = [*experiments.glob(f"{name}/*.wgsl"), *experiments.glob("shared/*.wgsl")]
            assert [each for each in shaders if bug.old in each.read_text()] == [file]
            covered.add(file)
    assert covered == set(experiments.glob("*/*.wgsl"))


def test_without_the_checks_there_is_no_pass(visit, project):
    (project / "evidence/reference/tiny/checks.bin").unlink()
    page = visit(project=project)
    press(page, "Run")
    assert text(page, "Verdict").startswith("No verdict")
    assert "nothing was checked" in page.get_by_role("figure", name="Timings").inner_text()


@pytest.mark.parametrize("gone", [False, True])
def test_the_page_judges_by_itself_if_the_server_does_not(visit, tmp_path, gone):
    def no_judge(record):
        raise SetupError("this server has no judge")

    page = visit(collect=no_judge)
    if gone:
        page.route("**/*", lambda route: route.abort())
    press(page, "Run")
    assert text(page, "Verdict").startswith("Pass")
    assert "The server did not judge this run" in text(page, "Verdict")
    assert download(page, tmp_path / "record").startswith(b"GPUR")


def test_stop_ends_a_run_at_once_and_the_next_one_works(visit):
    page = visit(ENDLESS_READBACK)
    page.evaluate("globalThis.endless = true")
    button(page, "Run").click()
    page.get_by_text("Running polynomial (1 of 2)").wait_for()
    assert page.locator("#run progress").is_visible()
    button(page, "Stop").click()
    idle(page)
    assert "Stopped" in page.inner_text("#status")
    page.evaluate("globalThis.endless = false")
    press(page, "Run")
    assert text(page, "Verdict").startswith("Pass")


def test_a_lost_device_offers_to_reconnect_and_a_second_press_queues_nothing(visit):
    page = visit(COUNT_DEVICES)
    assert not button(page, "Reconnect").count()
    page.evaluate("losses[0]({ reason: 'unknown', message: 'The driver was reset.' })")
    page.locator("#status").get_by_text("The driver was reset").wait_for()
    press(page, "Reconnect")
    assert "Adapter" in page.inner_text("#status")
    button(page, "Run").evaluate("(run) => { run.click(); run.click(); }")
    idle(page)
    # One device for the run, and one for the view after it.
    assert page.evaluate("losses.length") == 4


def test_a_full_page_says_what_it_needs_and_turns_weak_adapters_away(visit, project):
    edit(project / "tiny/experiment.py", "read])])", 'read], limits={"maxBufferSize": 1 << 29})])')
    shutil.rmtree(project / "evidence")
    expect(run_here(project, scale="full"), 0)
    weak = {"": "software", LIKE_HARDWARE + SMALL_LIMITS: "maxBufferSize", LIKE_HARDWARE: "TFLOP/s"}
    for script, reason in weak.items():
        page = visit(script, project, "tiny/full")
        assert "buffers of up to 1 MiB" in page.inner_text("#needs")
        assert reason in page.get_by_role("alert").inner_text()
        assert (
            page.get_by_role("link", name="small version").get_attribute("href") == "../index.html"
        )
        assert button(page, "Run").is_disabled()
        assert button(page, "Run it here anyway").count() == (reason == "TFLOP/s")
    press(page, "Run it here anyway")
    assert text(page, "Verdict").startswith("Pass")
