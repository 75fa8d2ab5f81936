"""The reader's job: the report, a run of their own, and its verdict."""

import http.client
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from gpu_evidence.backends.browser.server import serving
from shown import download, press, text
from support import cli, expect, failed_checks, idle


@pytest.fixture(scope="module")
def served(green_project):
    command = [sys.executable, "-m", "gpu_evidence", "serve", "--source", "."]
    with subprocess.Popen(command, cwd=green_project, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[1]
        server.terminate()


def test_a_record_from_a_static_sub_path_imports_as_a_new_target(project, open_page):
    with serving(project) as address:
        page = open_page(f"{address}/evidence/report/tiny.html")
        page.get_by_role("link", name="Run it on your GPU").click()
        press(page, "Run")
        assert text(page, "Verdict").startswith("Pass\nAll 7 checks hold. The planted bugs")
        assert "gpu-evidence import tiny.gpurecord" in text(page, "Your record")
        assert "horner takes" in page.get_by_role("figure", name="Timings").inner_text()
        page.get_by_text("Pictures, differences and times").click()
        assert "speed/horner/y" in page.get_by_role("figure", name="Difference").inner_text()
        page.get_by_text("Every check, with its limit").click()
        assert " ≤ " in page.get_by_role("row", name="horner/values").inner_text()
        download(page, project / "tiny.gpurecord")
    expect(cli(project, "import", "tiny.gpurecord", "--source", "."), 0, "browser-swiftshader")
    expect(cli(project, "verify", "evidence", "--source", "."), 0, "4 summaries")


def test_serve_shows_the_verdict_of_the_readers_own_run(served, open_page):
    page = open_page(f"{served}pages/tiny/")
    press(page, "Run")
    assert text(page, "Verdict").startswith("Pass")
    assert "Races and overruns are not looked for" in text(page, "Verdict")
    assert "1 of 1 planted bugs are caught" in text(page, "Verdict")


LOSE_THE_DEVICE = """
const create = GPUDevice.prototype.createCommandEncoder;
let encoders = 0;
GPUDevice.prototype.createCommandEncoder = function () {
  if (++encoders === 9) this.destroy();
  return create.call(this);
};"""
HIDE_THE_TAB = "Object.defineProperty(document, 'hidden', { value: true })"


@pytest.mark.parametrize(
    ("script", "check"),
    [(LOSE_THE_DEVICE, "no errors"), (HIDE_THE_TAB, "page stayed visible")],
)
def test_a_lost_device_or_a_hidden_tab_fails_and_still_gives_its_record(
    served, open_page, script, check, tmp_path
):
    page = open_page(f"{served}pages/tiny/")
    page.evaluate(f"() => {{ {script} }}")
    with page.expect_response("**/record") as verdict:
        press(page, "Run")
    assert check in failed_checks(verdict.value.json())
    assert text(page, "Verdict").startswith("Fail")
    assert download(page, tmp_path / "record").startswith(b"GPUR")


def test_a_page_says_why_it_cannot_run(green_project, served, open_page):
    page = open_page((green_project / "evidence/pages/tiny/index.html").as_uri())
    assert "gpu-evidence serve" in page.inner_text("#status")
    page.add_init_script("delete Navigator.prototype.gpu")
    page.goto(f"{served}pages/tiny/")
    idle(page)
    assert "no WebGPU" in page.inner_text("#status")
    assert "about:config" in page.inner_text("#help")
    page.locator("#help").get_by_role("link", name="the stored results").click()
    assert page.url.endswith("report/tiny.html")


def status(address, method, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request(method, path, b"junk" if method == "POST" else None, headers)
    return connection.getresponse().status


def test_the_server_keeps_to_its_folder_and_its_own_pages(served):
    assert served.startswith("http://127.0.0.1:")
    assert status(served, "GET", "/SHA256SUMS") == 200
    for path in ("/../tiny/experiment.py", "/%2e%2e/tiny/experiment.py", "/pages/", "/%00"):
        assert status(served, "GET", path) == 404
    assert status(served, "GET", "/SHA256SUMS", Host="other.example") == 403
    assert status(served, "POST", "/record") == 403
    assert status(served, "POST", "/record", Origin="http://other.example") == 403
    assert status(served, "POST", "/record", Origin=served.rstrip("/")) == 400


def test_the_server_follows_no_link_out_of_its_folder(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "private").write_text("private")
    (tmp_path / "site/link").symlink_to(tmp_path / "private")
    with serving(tmp_path / "site") as address:
        assert status(address, "GET", "/link") == 404
