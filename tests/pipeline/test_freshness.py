"""What reruns, what stays, and what becomes outdated."""

import os
import shutil
import zlib

import pytest

from gpu_evidence.experiment.folder import ExperimentFolder, content_hash
from support import (
    ROOT,
    call,
    cli,
    edit,
    expect,
    measured,
    read,
    run_folder,
    run_here,
    snapshot,
    verdicts,
    write_experiment,
)

BUG = ("sum * x[id.x] + 1.0", "sum * x[id.x] - 1.0")
JUDGES = {"judge_reference": 1, "judge": 1}


def planned(project, **config):
    """The rules of a dry run, with their counts."""
    table = expect(run_here(project, "--dry-run", **config), 0).split("Job stats:")[1]
    rows = (line.split() for line in table.split("total")[0].splitlines()[3:])
    return {rule: int(count) for rule, count in rows if rule != "evidence"}


def test_a_second_run_and_a_touch_change_nothing(project):
    before = snapshot(project / "evidence")
    for file in (project / "tiny").iterdir():
        os.utime(file)
    output = expect(run_here(project, backends="chrome,wgpu"), 0, "index.html")
    assert "Done" not in output
    assert snapshot(project / "evidence") == before


def test_deleted_evidence_comes_back_and_sha256sum_agrees(project):
    before = snapshot(project / "evidence")
    shutil.rmtree(project / "evidence")
    expect(run_here(project, backends="chrome,wgpu"), 0)
    assert snapshot(project / "evidence") == before
    expect(call("sha256sum", "--check", "--quiet", "SHA256SUMS", cwd=project / "evidence"), 0)


def test_a_bug_is_red_until_undone_and_outdates_other_targets_meanwhile(project):
    before = snapshot(project / "evidence")
    edit(project / "tiny/polynomial.wgsl", *BUG)
    for _ in range(2):
        expect(run_here(project), 1, "horner/values", "first at [0]")
    assert verdicts(project) == {"reference": "pass", "wgpu": "fail", "chrome": "outdated"}
    assert "<b>horner/values</b>" in (project / "evidence/index.html").read_text()
    assert read(run_folder(project) / "summary.json")["timings"][0]["reason"] == "checks failed"
    expect(cli(project, "verify", "evidence", "--source", "."), 1, "fails horner/values")
    edit(project / "tiny/polynomial.wgsl", *reversed(BUG))
    expect(run_here(project), 0)
    assert snapshot(project / "evidence") == before


def test_a_clone_with_committed_evidence_still_measures_this_machine(project):
    shutil.rmtree(project / ".gpu-evidence")
    theirs, ours = snapshot(run_folder(project, "chrome")), snapshot(run_folder(project))
    expect(run_here(project), 0)
    assert snapshot(run_folder(project, "chrome")) == theirs
    assert snapshot(run_folder(project))["arrays.npz"] != ours["arrays.npz"]


def test_an_experiment_without_a_current_run_does_not_verify(project):
    shutil.copytree(project / "tiny", project / "other")
    edit(project / "tiny/experiment.py", "COUNT = 1 << 14", "COUNT = (")
    expect(run_here(project, experiments="other"), 0, "tiny could not be built", "SyntaxError")
    assert set(verdicts(project).values()) == {"outdated"}
    for command in (["verify", "evidence", "--source", "."], ["verdicts"]):
        expect(cli(project, *command), 1, "tiny: no run is current")
    edit(project / "tiny/experiment.py", "COUNT = (", "COUNT = 1 << 14")
    expect(run_here(project, experiments="other"), 0)
    assert set(verdicts(project).values()) == {"pass"}


def test_a_judge_a_comment_and_a_note_judge_again_and_measure_nothing(project):
    file, raw = project / "tiny/experiment.py", snapshot(run_folder(project, "chrome"))
    edit(file, "import numpy", "# A comment moves every line.\nimport numpy")
    edit(file, "def accept(", 'WORDS = "Horner lies"\n\n\ndef accept(')
    edit(file, "Horner's rule is within", "{WORDS} within")
    (project / "tiny/notes.txt").write_text("ask Ann")
    assert planned(project) == JUDGES
    assert not measured(expect(run_here(project), 0))
    assert read(run_folder(project, "chrome") / "summary.json")["answer"].startswith("Horner lies")
    assert snapshot(run_folder(project, "chrome"))["record.json"] == raw["record.json"]
    assert set(verdicts(project).values()) == {"pass"}
    line = next(n for n, text in enumerate(file.read_text().split("\n"), 1) if "ge.Read(" in text)
    program = zlib.decompress((project / "evidence/pages/tiny/program.bin").read_bytes())
    assert f"experiment.py:{line}" in program.decode()


def test_data_from_outside_measures_again_and_stays_out_of_the_evidence(project, tmp_path):
    data = tmp_path / "Jane Doe" / "limit.txt"
    data.parent.mkdir()
    data.write_text("1")
    reads = f"/ COUNT * np.loadtxt({str(data)!r}) * float(__import__('os').environ['GAIN'])\n"
    edit(project / "tiny/experiment.py", "/ COUNT\n", reads)
    env = {"GAIN": "0.8125"}
    expect(run_here(project, env=env), 0)
    assert planned(project, env=env) == {}
    assert planned(project, env={"GAIN": "0.5"})["measure"] == 1
    expect(cli(project, "verify", "evidence", "--source", ".", env=env), 0)
    data.write_text("0.5")
    assert planned(project, env=env)["measure"] == 1
    expect(cli(project, "verify", "evidence", "--source", ".", env=env), 2, "not judged again")
    published = (project / "evidence/reference/tiny/identity.json").read_text()
    assert "variable:GAIN" in published
    assert not any(secret in published for secret in ("Jane", "limit.txt", "0.8125"))


def test_what_a_judge_reads_from_outside_judges_every_target_again(project):
    (project / "limit.txt").write_text("1")
    check = '    yield ge.at_most("limit", error, np.loadtxt("limit.txt"), "given")\n'
    edit(project / "tiny/experiment.py", "    yield ge.Figure(", check + "    yield ge.Figure(")
    expect(run_here(project), 0)
    (project / "limit.txt").write_text("0")
    assert not measured(expect(run_here(project), 1, "limit"))
    assert verdicts(project)["chrome"] == "fail"


def test_new_published_figures_are_held_against_every_target_without_measuring(project):
    figures = '{"figures": [{"id": "horner_error", "value": 1, "tolerance": 0.5}]}'
    (project / "tiny/published.json").write_text(figures)
    assert planned(project) == JUDGES
    expect(run_here(project), 1, "published/horner_error")
    assert verdicts(project)["chrome"] == "fail"


def test_a_quick_run_leaves_a_full_run_current(project):
    full = expect(run_here(project, scale="full", backends="wgpu,strict"), 0)
    assert measured(full) == ["tiny on wgpu"]
    expect(run_here(project), 0)
    (summary,) = project.glob("evidence/runs/*-full/tiny/summary.json")
    assert read(summary)["verdict"] == "pass"
    assert (project / "evidence/pages/tiny/full/index.html").exists()
    expect(cli(project, "verify", "evidence", "--source", "."), 0, "5 summaries")


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        ("page/player/player.js", {"reference": 1, "measure": 1, **JUDGES}),
        ("backends/native/player.py", {"measure": 1, "judge": 1}),
        ("judge/soundness.py", JUDGES),
    ],
)
def test_an_edit_to_the_library_reruns_its_stage(project, tmp_path, file, jobs):
    root = tmp_path / "checkout"
    for folder in ("workflow", "envs", "profiles"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("experiments"))
    shutil.copy(ROOT / "Snakefile", root)
    edit(root / "workflow/gpu_evidence" / file, "\n\n", "\n\n\n")
    assert planned(project, root=root) == jobs


def test_another_browser_driver_or_package_measures_again(project, tmp_path):
    again = {"measure": 1, "judge": 1}
    browser = tmp_path / "chrome"
    browser.write_text("#!/bin/sh\n")
    browser.chmod(0o755)
    assert planned(project, backends="chrome", browser=browser) == again
    assert planned(project, env={"VK_ADD_DRIVER_FILES": str(tmp_path / "new.json")}) == again
    (tmp_path / "wgpu-9.dist-info").mkdir()
    (tmp_path / "wgpu-9.dist-info/METADATA").write_text("Name: wgpu\nVersion: 9\n")
    assert planned(project, env={"PYTHONPATH": str(tmp_path)}) == again


def test_sources_cover_the_shared_files_that_are_named_and_no_others(tmp_path):
    write_experiment(
        tmp_path / "a",
        experiment_py='from ..shared import (\n  one,\n)\nSHADER = "../shared/used.wgsl"\n',
        README_md="# A",
    )
    shared = {"one_py": "from .two import x", "two_py": "", "three_py": ""}
    write_experiment(tmp_path / "shared", used_wgsl="", unused_wgsl="", **shared)
    names = {file.name for file in ExperimentFolder(tmp_path / "a").files}
    assert names == {"experiment.py", "one.py", "two.py", "used.wgsl"}


def test_line_ends_do_not_change_a_hash(tmp_path):
    (tmp_path / "a.obj").write_bytes(b"one\ntwo\n")
    (tmp_path / "b.obj").write_bytes(b"one\r\ntwo\r\n")
    assert content_hash(tmp_path / "a.obj") == content_hash(tmp_path / "b.obj")
