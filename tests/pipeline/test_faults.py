"""Kills, full disks, hangs and crashes."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress

import psutil
import pytest

from gpu_evidence.evidence.hashes import damage, read_sums
from processes import KILLS, TAG, named, renderer, start, tagged, until, worker
from support import (
    ENVIRONMENT,
    cli,
    edit,
    expect,
    run_folder,
    run_here,
    snapshot,
    write_experiment,
)


def assert_whole(evidence):
    assert not damage(evidence, read_sums(evidence))


def survives(project, number, how, wait):
    """Each kill has a label of its own, so that there is something new to measure and publish."""
    tag, label, before = uuid.uuid4().hex, f"k{number}", snapshot(project / "evidence")
    run = start(project, tag, label=label)
    wait(run, tag)
    with suppress(ProcessLookupError):
        KILLS[how](run)
    run.wait()
    until(lambda: not tagged(tag), 30)
    assert_whole(project / "evidence")
    new_runs = list(project.glob(f"evidence/runs/*-{label}"))
    assert len(new_runs) == 3 or snapshot(project / "evidence") == before
    assert start(project, label=label).wait() == 0
    assert len(list(project.glob(f"evidence/runs/*-{label}"))) == 3
    assert_whole(project / "evidence")


def once_running(word):
    return lambda run, tag: until(lambda: named(tag, word) or run.poll() is not None)


def once_exists(path, delay=0.0):
    def wait(run, tag):
        until(lambda: path.exists() or run.poll() is not None, pause=0.001)
        time.sleep(delay)

    return wait


@pytest.mark.parametrize(
    ("how", "moment"),
    [
        ("kill -9 of Snakemake", "--type=renderer"),
        ("kill -9 of its group", "--type=gpu-process"),
        ("Ctrl-C", "--type=renderer"),
        ("kill -9 of its group", " judge .gpu-evidence"),
        ("kill -9 of its group", "publishing"),
    ],
)
def test_a_kill_leaves_whole_evidence_and_the_same_command_finishes(project, how, moment):
    publishing = once_exists(project / ".evidence.work/new/runs")
    survives(project, 0, how, publishing if moment == "publishing" else once_running(moment))


@pytest.mark.slow
@pytest.mark.parametrize("number", range(51))
def test_fifty_kills(project, number):
    """Two in three fall evenly over a run, and the rest within its publishing."""
    began = time.monotonic()
    assert start(project, label="whole").wait() == 0
    whole_run = time.monotonic() - began

    def some_way_in(run, tag):
        time.sleep(whole_run * number / 50)

    publishing = once_exists(project / ".evidence.work", delay=0.005 * number)
    how = list(KILLS)[number // 3 % 3]
    survives(project, number, how, some_way_in if number % 3 else publishing)


def test_a_kill_between_two_renames_is_mended_by_the_next_run(project):
    before = snapshot(project / "evidence")
    (project / ".evidence.work").mkdir()
    (project / "evidence").rename(project / ".evidence.work/old")
    expect(run_here(project), 0)
    assert snapshot(project / "evidence") == before


def test_a_write_that_fails_leaves_the_old_evidence(project):
    before = snapshot(project / "evidence")
    result = subprocess.run(
        [sys.executable, "-m", "gpu_evidence", "remove", run_folder(project).parent.name],
        cwd=project,
        env={**os.environ, **ENVIRONMENT},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    expect(result, 2, "File too large")
    assert snapshot(project / "evidence") == before


@pytest.mark.slow
def test_a_full_disk_leaves_the_old_evidence(project):
    disk = project / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], check=True)
    try:
        expect(run_here(project, evidence="disk/evidence"), 0)
        before = snapshot(disk / "evidence")
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(2 << 20))
        expect(run_here(project, evidence="disk/evidence", label="b"), 1, "No space left")
        assert snapshot(disk / "evidence") == before
        (disk / "filler").unlink()
        expect(run_here(project, evidence="disk/evidence", label="b"), 0)
    finally:
        subprocess.run(["umount", disk], check=True)


def test_runs_at_once_in_one_folder_and_from_another_lose_nothing(project, tmp_path):
    shared = {"backends": "wgpu", "evidence": project / "evidence", "source": project}
    folders = {"a": project, "b": project, "c": tmp_path}
    runs = [start(cwd, label=label, **shared) for label, cwd in folders.items()]
    assert [run.wait() for run in runs] == [0, 0, 0]
    expect(cli(project, "verify", "evidence", "--source", "."), 0, "6 summaries")


def test_a_timing_job_runs_alone_even_against_another_folder(tmp_path):
    write_experiment(
        tmp_path / "source/busy",
        experiment_py="""
        import time
        import gpu_evidence.api as ge

        def note(kind, seconds):
            start = time.time()
            time.sleep(seconds)
            with open("../spans.txt", "a") as file:
                print(kind, start, time.time(), file=file)

        def reference(scale):
            note("reference", 0.4)
            return {}

        plan = lambda reference: ge.Plan([ge.Case("none", [])])
        experiment = ge.Experiment(reference=reference, plan=plan, judge=lambda *_: [])
        """,
        cpu_py="""
        import gpu_evidence.api as ge
        from .experiment import note

        judge = lambda *_: [ge.holds("ran", True, "")]
        study = ge.Study(measure=lambda *_: note("timing", 1), judge=judge)
        """,
    )
    runs = []
    for name in "abc":
        (tmp_path / name).mkdir()
        runs.append(start(tmp_path / name, source=tmp_path / "source", backends="cpu"))
        time.sleep(0.7)
    assert [run.wait() for run in runs] == [0, 0, 0]
    spans = [line.split() for line in (tmp_path / "spans.txt").read_text().splitlines()]
    timings = [span for span in spans if span[0] == "timing"]
    assert (len(spans), len(timings)) == (9, 3)
    for timing in timings:
        others = (span for span in spans if span is not timing)
        assert all(float(s[2]) < float(timing[1]) or float(timing[2]) < float(s[1]) for s in others)


def make_endless(project):
    edit(project / "tiny/polynomial.wgsl", "k++) {\n    sum = sum", "k *= 2u) {\n    sum = sum")


def without_timing(experiment):
    """So that its jobs need not take turns."""
    steps = '[dispatch("horner"), ge.Read("speed/horner/y", y, "float32")]'
    edit(experiment / "experiment.py", '[ge.Compare("speed", variants)]', steps)
    edit(experiment / "experiment.py", 'in ("powers", "horner")}', 'in ["horner"]}')


def test_an_endless_shader_meets_the_deadline_and_other_jobs_finish(project):
    tag, before = uuid.uuid4().hex, snapshot(project / "evidence")
    without_timing(project / "tiny")
    shutil.copytree(project / "tiny", project / "fine")
    make_endless(project)
    # lavapipe ends every loop by itself.
    config = {"backends": "chrome,wgpu", "adapter": "swiftshader", "deadline": 20}
    output = expect(run_here(project, env={TAG: tag}, **config), 1)
    for backend in ("chrome", "wgpu"):
        assert f"measure tiny on {backend}: no result within 20 s" in output
    assert "Done: judge fine on chrome" in output
    until(lambda: not tagged(tag), 10)
    assert snapshot(project / "evidence") == before


@pytest.mark.parametrize(
    ("backend", "victim", "number", "words"),
    [
        ("chrome", renderer, signal.SIGKILL, "the browser crashed"),
        ("wgpu", worker, signal.SIGABRT, "crashed (SIGABRT)"),
    ],
)
def test_a_crash_is_an_error_that_names_the_experiment(project, backend, victim, number, words):
    tag = uuid.uuid4().hex
    make_endless(project)
    run = start(project, tag, backends=backend, adapter="swiftshader")
    until(lambda: victim(tag))
    time.sleep(2)
    while process := victim(tag):
        with suppress(psutil.Error):
            process.send_signal(number)
    assert run.wait() == 1
    message = max(project.glob(f".gpu-evidence/*/*/*/logs/{backend}-*"), key=os.path.getmtime)
    assert f"measure tiny on {backend}: " in message.read_text()
    assert words in message.read_text()
    until(lambda: not tagged(tag), 10)
