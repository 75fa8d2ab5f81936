"""No run is lost, and no failure vanishes."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence import swap
from gpu_evidence.evidence.arrays import read_arrays, write_arrays
from gpu_evidence.evidence.hashes import file_hash
from gpu_evidence.evidence.importing import import_runs, remove_runs
from gpu_evidence.evidence.stored import open_evidence
from gpu_evidence.experiment.folder import find_experiments
from support import (
    cli,
    commit,
    edit,
    expect,
    git,
    measured,
    read,
    reconcile,
    rewrite,
    run_folder,
    run_here,
    snapshot,
    verdicts,
)

BUG = ("sum * x[id.x] + 1.0", "sum * x[id.x] - 1.0")
VERIFY = ("verify", "evidence", "--source", ".")


def take(project, path, **options):
    return import_runs(path, project / "evidence", find_experiments(project), **options)[0]


def another_run(project, backend="wgpu", *, spoiled=False, **changes):
    """A copy of a real run, as the same GPU might have made it at another time."""
    folder = project / f".run{len(list(project.glob('.run*')))}"
    folder.mkdir()
    arrays = read_arrays(run_folder(project, backend) / "arrays.npz")
    if spoiled:
        arrays["polynomial/speed/horner/y"] = arrays["polynomial/speed/horner/y"] * 2
    write_arrays(folder / "arrays.npz", arrays)
    shutil.copy(run_folder(project, backend) / "record.json", folder)
    changes["arrays_sha256"] = file_hash(folder / "arrays.npz")
    rewrite(folder / "record.json", lambda record: record.update(changes))
    return folder


def test_a_pass_after_a_failure_is_flaky_until_it_is_removed(project):
    time = read(run_folder(project) / "record.json")["time"]
    take(project, another_run(project, spoiled=True, time=time), replace=True)
    expect(run_here(project, "--forcerun", "measure"), 1, "flaky", "failed horner/values")
    shutil.rmtree(project / ".gpu-evidence")
    expect(run_here(project), 1, "flaky")
    expect(cli(project, *VERIFY), 1, "not flaky")
    shutil.move(project / "evidence", project / ".theirs")
    assert sum(summary.is_flaky for summary in take(project, project / ".theirs").values()) == 1
    remove_runs(project / "evidence", run_folder(project).parent.name, "tiny")
    assert not measured(expect(run_here(project), 0))


def test_a_new_driver_or_a_mended_judge_is_no_flake(project):
    good, bad = another_run(project), another_run(project, spoiled=True)
    updated = another_run(project, versions={"driver": "a later one"})
    for run, verdict in ((bad, "fail"), (updated, "pass"), (bad, "fail"), (good, "fail")):
        take(project, run, replace=True)
        assert verdicts(project)["wgpu"] == verdict
    edit(project / "tiny/experiment.py", "for entry, y in results.items():", "for entry, y in ():")
    edit(
        project / "tiny/experiment.py",
        "    error = ",
        "    yield ge.holds('a', True, '')\n    error = ",
    )
    reconcile(project)
    assert verdicts(project)["wgpu"] == "pass"
    assert "failed-record.json" not in snapshot(run_folder(project))


def test_a_cached_pass_does_not_replace_a_newer_failure(project):
    later = read(run_folder(project) / "record.json")["time"].replace("Z", "z")
    take(project, another_run(project, spoiled=True, time=later), replace=True)
    before = snapshot(project / "evidence")
    expect(run_here(project), 1, "keeps its newer run")
    assert snapshot(project / "evidence") == before


def test_an_outdated_failure_is_still_shown(project):
    take(project, another_run(project, "chrome", spoiled=True), replace=True)
    edit(project / "tiny/polynomial.wgsl", "// y =", "// Now y =")
    expect(run_here(project), 0)
    expect(cli(project, "verdicts"), 0, "outdated (failed)")
    expect(cli(project, *VERIFY), 0, "failed before it was outdated: horner/values")
    assert "failed before it was outdated" in (project / "evidence/index.html").read_text()


def test_an_outdated_run_does_not_replace_a_current_one(project):
    before = snapshot(project / "evidence")
    with pytest.raises(SetupError, match="would replace it is outdated"):
        take(project, another_run(project, program="0" * 64, sources="0" * 64), replace=True)
    assert snapshot(project / "evidence") == before


def test_another_experiment_of_the_same_name_is_refused_but_a_move_is_not(project):
    before = snapshot(project / "evidence")
    shutil.copytree(project / "tiny", project / "theirs/tiny")
    edit(project / "theirs/tiny/polynomial.wgsl", *BUG)
    expect(run_here(project, source="theirs"), 2, "another experiment named tiny")
    with pytest.raises(SetupError, match="another experiment named tiny"):
        import_runs(
            another_run(project, label="b"),
            project / "evidence",
            find_experiments(project / "theirs"),
        )
    reconcile(project, source="theirs")
    assert snapshot(project / "evidence") == before
    shutil.rmtree(project / "tiny")
    reconcile(project, source="theirs")
    assert verdicts(project)["wgpu"] == "outdated"


def test_a_forgotten_source_does_not_replace_ones_own_triangle(project):
    (project / "tiny").rename(project / "triangle")
    shutil.rmtree(project / "evidence")
    expect(run_here(project), 0)
    before = snapshot(project / "evidence")
    expect(cli(project, "run", "triangle"), 2, "was `source=.` forgotten?")
    assert snapshot(project / "evidence") == before


def test_a_run_from_another_cpu_is_judged_against_its_own_reference(project, monkeypatch):
    """Its inputs differ in their last bits, and the judge looks at every bit."""
    file = project / "tiny/experiment.py"
    edit(file, "/ COUNT\n", "/ COUNT * getattr(__import__('sys'), 'last_bits', 1)\n")
    edit(file, "    return ge.Plan([", "    return ge.Plan([ge.Case('x', [ge.Read('x', x)]), ")
    same = '    yield ge.equal("x", run["x"]["x"], reference["x"].astype(np.float32), "a copy")\n'
    edit(file, "    error = ", same + "    error = ")
    shutil.rmtree(project / "evidence")
    expect(run_here(project, evidence=".theirs"), 0)
    monkeypatch.setattr(sys, "last_bits", 1 - 2e-7, raising=False)
    take(project, project / ".theirs")
    assert verdicts(project) == {"reference": "pass", "wgpu": "pass"}
    ours, theirs = (
        project / name / "reference/tiny/arrays.npz" for name in ("evidence", ".theirs")
    )
    assert not np.array_equal(read_arrays(ours)["x"], read_arrays(theirs)["x"])
    assert file_hash(run_folder(project) / "reference.npz") == file_hash(theirs)
    expect(cli(project, *VERIFY), 0, "2 summaries")
    take(project, another_run(project, label="bare"))
    assert (
        read(next(project.glob("evidence/runs/*-bare/tiny/summary.json")))["verdict"] == "outdated"
    )


@pytest.mark.parametrize("settled", [False, True])
def test_a_run_finishes_a_merge_of_two_branches(project, settled):
    expect(git(project, "init", "--quiet", "--initial-branch", "main"), 0)
    commit(project)
    runs = {name: another_run(project, "chrome", label=name) for name in ("ann", "bob")}
    shared = {
        "ann": another_run(project, "chrome", time="2001-01-02T00:00:00Z"),
        "bob": another_run(project, "chrome", time="2001-01-01T00:00:00Z"),
    }
    for name in runs:
        expect(git(project, "checkout", "--quiet", "-b", name, "main"), 0)
        take(project, runs[name])
        if not settled:
            take(project, shared[name], replace=True)
        commit(project)
    expect(git(project, "merge", "ann"), 1, "CONFLICT")
    expect(cli(project, *VERIFY), 2, "`gpu-evidence run` ends it")
    if settled:
        expect(git(project, "checkout", "--ours", "evidence/SHA256SUMS", "evidence/index.html"), 0)
        commit(project)
    expect(run_here(project), 0)
    expect(cli(project, *VERIFY), 0, "5 summaries")
    if not settled:
        record = read(project / "evidence/runs/chrome-swiftshader/tiny/record.json")
        assert record["time"] == "2001-01-02T00:00:00Z"
    assert (project / "evidence/.gitattributes").read_text() == "* -text\n"


def test_litter_does_not_count_and_a_hosts_files_are_kept(project):
    evidence = project / "evidence"
    for folder in (evidence, evidence / "runs", run_folder(project), project / "tiny"):
        for name in (".DS_Store", "._record.json", "Thumbs.db", "desktop.ini"):
            (folder / name).write_bytes(b"\0litter")
    (evidence / "CNAME").write_text("example.invalid")
    (evidence / ".nojekyll").touch()
    expect(cli(project, *VERIFY), 0, "3 summaries")
    assert len(take(project, evidence, label="again")) == 2
    assert "Done" not in expect(run_here(project), 0)
    assert (evidence / "CNAME").read_text() == "example.invalid"
    assert (evidence / ".nojekyll").exists()


def test_a_folder_that_cannot_be_renamed_is_updated_in_place(project, monkeypatch):
    evidence, run = project / "evidence", another_run(project, label="new")
    (evidence / ".publishing").mkdir()
    inode, replace = evidence.stat().st_ino, type(evidence).replace

    def dies_half_way(path, target):
        if target.name == "runs":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(type(evidence), "replace", dies_half_way)
        with pytest.raises(KeyboardInterrupt):
            take(project, run)
    assert swap.is_half_swapped(evidence)
    expect(run_here(project), 0)
    assert len(open_evidence(evidence)) == 4
    assert evidence.stat().st_ino == inode


@pytest.mark.slow
@pytest.mark.parametrize("how", [("-t", "tmpfs", "tmpfs"), ("--bind", ".volume")])
def test_the_evidence_may_be_a_mount(project, how):
    for name in (".volume", "a mount"):
        (project / name).mkdir()
    subprocess.run(["mount", *how, "a mount"], cwd=project, check=True)
    try:
        for label in ("a", "b"):
            expect(run_here(project, evidence="a mount", label=label), 0)
        expect(cli(project, "verify", "a mount", "--source", "."), 0, "3 summaries")
    finally:
        subprocess.run(["umount", project / "a mount"], check=True)
