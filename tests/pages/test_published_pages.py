"""The fourteen pages in the committed evidence, as a reader meets them on a static host."""

import json
import os
import re
import subprocess
import time
import urllib.request
from contextlib import ExitStack

import pytest

from gpu_evidence.backends.browser.server import serving
from installs import conda_environment
from shader_bugs import BUGS, assert_page_finds
from shown import press, text
from support import ROOT, idle

pytestmark = pytest.mark.slow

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
    assert not re.search(r"deliberate|\bcontrols?\b", page.inner_text("main"), re.IGNORECASE)
    assert_page_finds(page, BUGS[name][0])


@pytest.mark.parametrize("bug", [bug for bugs in BUGS.values() for bug in bugs[1:]], ids=str)
def test_a_page_fails_with_a_bug_in_any_other_shader(host, open_page, bug):
    assert_page_finds(open_page(f"{host}/pages/{bug.experiment}/"), bug)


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
        # That is all a reader would see of the result on a phone.
        assert "done in" not in page.inner_text("#said")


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
