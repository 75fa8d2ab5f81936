"""What the walkthrough of an existing page publishes."""

import shutil

from gpu_evidence.experiment.site_listing import list_site
from support import (
    call,
    cli,
    edit,
    expect,
    measured,
    reconcile,
    run_here,
    snapshot,
    verdicts,
    write_experiment,
)

PAGE = """<!doctype html><link rel=icon href="data:,"><pre id=log></pre><button id=run>run</button>
<script src="dist/main.js"></script>"""
SCRIPT = """run.onclick = async () => {
  await (await navigator.gpu.requestAdapter()).requestDevice();
  log.textContent = await (await fetch("assets/word.txt")).text();
};"""
WALKTHROUGH = """
import gpu_evidence.api as ge
steps = [ge.Click("#run"), ge.CaptureText("log", "#log")]
walkthrough = ge.Walkthrough(folder="site", steps=steps, expected_errors=["NoSubmission"])
"""
EXPERIMENT = """
import gpu_evidence.api as ge
judge = lambda _, run: [ge.holds("said", run["page"].text("log") == "PASS", "it should")]
experiment = ge.Experiment(reference=lambda scale: {}, judge=judge)
"""


def test_private_files_are_published_and_count_only_if_the_page_loads_them(tmp_path):
    home, site = tmp_path / "claims", tmp_path / "claims/app/site"
    write_experiment(home / "app", experiment_py=EXPERIMENT, walkthrough_py=WALKTHROUGH)
    write_experiment(site, index_html=PAGE, about_html="never loaded", prod_env="TOKEN=1")
    write_experiment(site / "dist", main_js=SCRIPT, main_map="never loaded")
    write_experiment(tmp_path / "elsewhere", word_txt="PASS", diary_txt="never loaded")
    (site / "assets").symlink_to(tmp_path / "elsewhere")
    (home / ".gitignore").write_text("dist\n*.env\nassets\n")
    expect(call("git", "init", "--quiet", cwd=home), 0)
    listed = ("site/about.html, site/index.html", "site/assets/word.txt, site/dist/main.js")
    expect(run_here(home, backends="chrome"), 0, *listed)
    published = ["about.html", "assets/word.txt", "dist/main.js", "index.html"]
    assert list(snapshot(home / "evidence/pages/app/site")) == published

    copied = ["about.html", "index.html"]
    assert list(snapshot(home / "evidence/sources/app/site")) == copied
    expect(cli(home, "verify", "evidence", "--source", "evidence/sources"), 0, "2 summaries")

    edit(site / "prod.env", "1", "2")
    (site / "dist/new.map").touch()
    again = expect(run_here(home, backends="chrome"), 0)
    assert not measured(again)
    assert "New in" not in again

    expect(call("git", "add", "app", "evidence", ".gitignore", cwd=home), 0)
    expect(call("git", "checkout-index", "--all", f"--prefix={tmp_path}/clone/", cwd=home), 0)
    expect(call("git", "init", "--quiet", cwd=tmp_path / "clone"), 0)
    expect(cli(tmp_path / "clone", "verify", "evidence", "--source", "."), 0, "2 summaries")
    reconcile(tmp_path / "clone")
    assert verdicts(tmp_path / "clone", "app")["chrome"] == "pass"
    assert list(snapshot(tmp_path / "clone/evidence/pages/app/site")) == published

    edit(tmp_path / "elsewhere/word.txt", "PASS", "FAIL")
    reconcile(home)
    assert verdicts(home, "app")["chrome"] == "outdated"
    assert list(snapshot(home / "evidence/pages/app/site")) == ["about.html", "index.html"]
    assert measured(expect(run_here(home, backends="chrome"), 1, "said")) == ["app on chrome"]


def test_an_ignored_site_is_private_whole_with_or_without_a_repository(tmp_path):
    write_experiment(tmp_path / "dist/deep", index_html="")
    assert list(list_site(tmp_path / "dist").public) == ["deep/index.html"]
    (tmp_path / ".gitignore").write_text("/dist/\n")
    expect(call("git", "init", "--quiet", cwd=tmp_path), 0)
    assert not list_site(tmp_path / "dist").public
    shutil.rmtree(tmp_path / ".git")
    assert not list_site(tmp_path / "dist").public
