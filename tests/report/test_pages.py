"""The report in a real browser, opened from disk."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from support import cli, edit, expect, reconcile, run_folder, run_here

PHONE = {"viewport": {"width": 390, "height": 700}, "offline": True}
TAG = "<script>alert(1)</script>"
README = f"""<!-- evidence: evidence -->
[![badge](https://example.invalid/b.svg)](https://example.invalid)
# Ann's {TAG} kernels

What [tiny](tiny) does, and [how](docs/how.md).

## Findings
- The error is <!--= TARGET/tiny/horner_error :.0e -->typed<!--/-->.
- On Mars it is <!--= wgpu-mars/tiny/horner_error -->1<!--/-->.

## Contact
Send records to Ann, {TAG}.

## Building
Not for the report.
"""
FAULT = f"""    ramp = np.linspace(0, 1, 64 * 64).reshape(64, 64)
    shown = lambda image: (255 * image).astype(np.uint8)
    if run.record.backend == "wgpu":
        yield ge.close_image("ramp", ramp / 4, ramp, 1e-6, "{TAG}", display=shown)
    yield ge.Figure("{"long" * 40}", {{"a": {{"b": list(range(30))}}, "{TAG}": 2}})
    yield ge.Plot("wide", "{TAG}", lambda figure: figure.subplots().plot([1, 2]))
    error = """


def variant(green_project, folder, *, broken):
    project = shutil.copytree(green_project, folder / "project")
    readme = README.replace("TARGET", run_folder(project).parent.name)
    (project / "README.md").write_text(readme, "utf-8-sig", newline="\r\n")
    if broken:
        edit(project / "tiny/experiment.py", "    error = ", FAULT)
    reconcile(project)
    return project / "evidence"


@pytest.fixture(scope="module")
def green(green_project, tmp_path_factory):
    return variant(green_project, tmp_path_factory.mktemp("green"), broken=False)


@pytest.fixture(scope="module")
def red(green_project, tmp_path_factory):
    return variant(green_project, tmp_path_factory.mktemp("red"), broken=True)


def test_the_front_page_speaks_of_the_readers_work_with_numbers_from_the_evidence(green, open_page):
    page = open_page((green / "index.html").as_uri(), color_scheme="dark", **PHONE)
    assert page.inner_text("h1") == f"Ann's {TAG} kernels"
    assert page.inner_text(".lead") == "What tiny does, and how."
    assert page.locator(".lead a").all_inner_texts() == ["tiny"]
    (finding,) = page.locator(".findings li").all_inner_texts()
    assert 0 < float(finding.split()[3].rstrip(".")) < 1e-5
    card = page.inner_text("#tiny")
    assert all(words in card for words in ("Does Horner's rule", "rule is within", "2 runs pass"))
    assert f"Send records to Ann, {TAG}." in page.inner_text("section:has(#send)")
    assert "Not for the report" not in page.inner_text("body")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 26)"


def test_an_answer_leads_to_the_timing_that_it_rests_on(tmp_path, open_page):
    expect(cli(tmp_path, "new", "tiny"), 0)
    file = tmp_path / "tiny/experiment.py"
    three = '[ge.Compare(name, variants) for name in ("speed", "second", "third")]'
    edit(file, '[ge.Compare("speed", variants)]', three)
    edit(file, 'polynomial.")', 'polynomial.", [run["polynomial"].comparison("third")])')
    edit(file, '"horner_error", error', f'"horner_error", 12345.678, "{TAG} in ULP"')
    edit(
        file,
        "    error = ",
        "    for name in ('second', 'third'):\n"
        "        ys = [run['polynomial'][f'{name}/{entry}/y'] for entry in results]\n"
        "        yield ge.all_of(name, [accept(reference, y) for y in ys])\n"
        "    error = ",
    )
    expect(run_here(tmp_path), 0)
    page = open_page((tmp_path / "evidence/report/tiny.html").as_uri(), **PHONE)
    page.get_by_role("link", name="the timing behind it").click()
    assert page.locator(":target ~ .comparison h4").all_inner_texts() == ["polynomial/third"]
    figures = page.inner_text("#figures ~ table")
    assert all(words in figures for words in (f"{TAG} in ULP", "12346"))
    assert "says nothing about a GPU" in page.inner_text("#figures + p")


def test_targets_that_begin_to_fail_alike_stand_together_on_the_front_page(project, open_page):
    wrong = (
        "    for n in range(3 + (run.backend == 'chrome')):\n"
        "        yield ge.at_most(f'wrong{n}', [2], 1, 'it is too large')\n"
    )
    edit(project / "tiny/experiment.py", "    error = ", f"{wrong}    error = ")
    reconcile(project)
    page = open_page((project / "evidence/index.html").as_uri(), **PHONE)
    assert page.inner_text("#failures").count("wrong0: 2 > 1 (the worst value, and its limit)") == 1


def test_without_a_readme_it_speaks_of_no_other_work(green_project):
    front = (green_project / "evidence/index.html").read_text()
    assert "Each experiment here asks a question" in front
    assert not any(word in front for word in ("Findings</h2>", "magicliang", "H100", "ray "))


def test_a_red_report_starts_with_its_failure_and_claims_nothing(red, open_page):
    page = open_page((red / "index.html").as_uri(), **PHONE)
    relation = page.locator("#failures .wrong")
    assert relation.inner_text() == "0.75 > 1e-06"
    assert relation.evaluate("e => getComputedStyle(e).color") == "rgb(184, 29, 26)"
    boxes = [image.bounding_box() for image in page.locator(".compared img").all()]
    assert len(boxes) == 3
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["y"] + boxes[0]["height"] < 700
    assert page.inner_text(".scale").split() == ["0", "0.75"]
    assert not any(claim in page.inner_text("body") for claim in ("is within", "The error is"))
    page.locator("#failures").get_by_role("link", name="experiment.py").click()
    assert "ge.close_image(" in page.inner_text("li:target")


def test_every_page_fits_a_phone_has_no_script_and_no_dead_link(red, open_page):
    page = open_page("about:blank", **PHONE)
    files = [red / "index.html", *(red / "report").rglob("*.html")]
    assert len(files) == 5
    for file in files:
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file
        assert not page.locator("script, details").count()
        addresses = "[...document.querySelectorAll('[href],[src]')].map(e => e.href ?? e.src)"
        for link in map(urlsplit, page.evaluate(addresses)):
            if link.scheme != "data":
                html = Path(unquote(link.path)).read_text("latin-1").replace('"', "")
                assert not link.fragment or f"id={unquote(link.fragment)}>" in html, link


@pytest.mark.parametrize("picture", ["wide.png", ".svg"])
def test_a_plot_can_be_read_and_opened_and_back_returns_to_it(red, open_page, picture):
    page = open_page((red / "report/tiny.html").as_uri(), **PHONE)
    image = page.locator(f"figure img[src$='{picture}']").last
    image.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 0
    assert image.bounding_box()["width"] > 0.5 * int(image.get_attribute("width"))
    image.click()
    page.wait_for_url(f"**/*{picture}")
    page.go_back()
    page.wait_for_function(f"Math.abs(scrollY - {place}) < 2", timeout=5000)
