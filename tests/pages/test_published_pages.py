"""The fourteen pages in the committed evidence, as a reader meets them on a static host."""

import json
import os
import subprocess
import time
import urllib.request
from contextlib import ExitStack

import pytest

from gpu_evidence.backends.browser.server import serving
from installs import conda_environment
from shown import press, text
from support import ROOT, idle

pytestmark = pytest.mark.slow

BUGS = {
    "compaction": ("(items >> vec4u(8u)) <", "(items >> vec4u(9u)) <"),
    "convergence": ("sqrt(u) * on_circle(v), sqrt(1.0 - u)", "u * on_circle(v), sqrt(1.0 - u * u)"),
    "direct_light": ("LAMP_RADIANCE * bsdf_density", "1.01 * LAMP_RADIANCE * bsdf_density"),
    "ibl": ("lighting.albedo * light", "light"),
    "instancing": ("srgb(fragment.colour)", "fragment.colour"),
    "keyframes": ("point + pose.w", "point - pose.w"),
    "materials": ("ratio * cos_i - sqrt", "ratio * cos_i + sqrt"),
    "path_tracer": ("material.values * (cos_i * INVERSE_PI)", "material.values * INVERSE_PI"),
    "raster": ("vec4f(position, 1.0), uv)", "vec4f(position, 1.0), uv.yx)"),
    "scheduling": ("ray.throughput * sky(", "vec3f(1.0) * sky("),
    "skinning": ("slot.weights.x * (", "slot.weights.y * ("),
    "spring": ("(job, state.x, state.y)", "(job, state.x, state.x)"),
    "triangle": ("position.y, 0.5, 1.0)", "position.y, 0.5, 1.1)"),
    "wavefront": ("WIDTH = 128u", "WIDTH = 129u"),
}
PLANT = """([old, bug]) => {
  const compile = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    return compile.call(this, { ...rest, code: code.replaceAll(old, bug) });
  };
}"""
SHOWN = """() => [
  document.getElementById("said").textContent,
  document.getElementById("figures").innerHTML,
  [...document.querySelectorAll("#figures .picture")].map((canvas) => canvas.toDataURL()),
]"""


@pytest.fixture(scope="module")
def host():
    with serving(ROOT / "evidence") as address:
        yield address


def test_every_page_has_its_bug():
    assert set(BUGS) == {page.parent.name for page in ROOT.glob("evidence/pages/*/index.html")}


@pytest.mark.parametrize("name", BUGS)
def test_a_page_passes_on_a_phone_and_fails_with_a_bug_in_its_shader(host, open_page, name):
    page = open_page(f"{host}/pages/{name}/", viewport={"width": 390, "height": 800})
    press(page, "Run")
    assert text(page, "Verdict").startswith("Pass")
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(
        "[...document.querySelectorAll('figure')].every((f) => f.scrollWidth <= 390)"
    )
    page.evaluate(PLANT, BUGS[name])
    press(page, "Run")
    assert text(page, "Verdict").startswith("Fail")
    assert "no errors" not in page.get_by_role("figure", name="Failures").inner_text()


@pytest.mark.parametrize("name", BUGS)
def test_every_control_changes_what_is_shown_beside_it(host, open_page, name):
    page = open_page(f"{host}/pages/{name}/")
    idle(page)
    for control in page.locator("#controls :is(button, input, select)").all():
        if control.is_disabled():
            continue
        before = page.evaluate(SHOWN)
        if control.evaluate("(control) => control.type") == "range":
            control.press("ArrowLeft")
        elif control.locator("option").count():
            control.select_option(index=1)
        else:
            control.click()
        idle(page)
        assert page.evaluate(SHOWN) != before, control.evaluate("(c) => c.parentNode.innerText")


def test_firefox_opens_the_report_and_runs_a_page(host, tmp_path):
    packages = "firefox", "geckodriver", "gtk3", "alsa-lib"
    variables = conda_environment(tmp_path / "firefox", "-c", "conda-forge", *packages)
    variables["LD_LIBRARY_PATH"] = str(tmp_path / "firefox/lib")
    command = ["geckodriver", "--port", "0", "--websocket-port", "0"]
    with ExitStack() as stack:
        driver = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE)
        stack.enter_context(driver)
        stack.callback(driver.terminate)
        address = driver.stdout.readline().split()[-1].decode()

        def ask(path, method="POST", **body):
            request = urllib.request.Request(
                f"http://{address}/{path}",
                json.dumps(body).encode(),
                {"Content-Type": "application/json"},
                method=method,
            )
            with urllib.request.urlopen(request, timeout=120) as reply:
                return json.load(reply)["value"]

        def until(expression):
            for _ in range(600):
                if value := ask(f"{session}/execute/sync", script=f"return {expression}", args=[]):
                    return value
                time.sleep(0.1)
            pytest.fail(f"{expression} stayed false at {until('document.body.innerText')}")

        options = {
            "binary": str(tmp_path / "firefox/bin/FirefoxApp/firefox"),
            "args": ["-headless"],
            "prefs": {"dom.webgpu.enabled": True, "gfx.webgpu.ignore-blocklist": True},
        }
        started = ask("session", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        session = f"session/{started['sessionId']}"
        stack.callback(ask, session, "DELETE")
        ask(f"{session}/url", url=f"{host}/")
        assert "gpu-evidence verify" in until("document.body.innerText")
        assert until("[...document.images].some((image) => image.naturalWidth)")
        ask(f"{session}/url", url=f"{host}/pages/spring/")
        until("document.body.dataset.state == 'idle'")
        until("document.querySelector('#run button').click() ?? true")
        assert until("document.querySelector('.verdict p')?.innerText").startswith("Pass")
