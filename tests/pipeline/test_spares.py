"""A job may use the browser of an earlier one, which must not pass its troubles on."""

import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.assignment import Assignment
from gpu_evidence.backends.machine import working_browser
from gpu_evidence.backends.supervisor import Worker
from gpu_evidence.experiment.page import page_files
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan
from processes import HERE, KILLS, TAG, named, start, tagged, until
from support import expect, snakemake, verdicts, write_experiment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

EXPERIMENT = """
    import subprocess
    import numpy as np
    import gpu_evidence.api as ge

    CODE = '''@group(0) @binding(0) var<storage, read_write> word: atomic<u32>;
        @compute @workgroup_size(1) fn main() {{ {body} }}'''

    def reference(scale):
        subprocess.run("while test -e {brake}; do sleep 0.05; done", shell=True, check=True)
        return {{"word": np.array([{word}])}}

    def plan(reference):
        word = ge.Buffer(4)
        work = ge.Dispatch(ge.ComputePipeline(ge.Shader(code=CODE)), {{0: word}}, 1)
        return ge.Plan([ge.Case("store", [work, ge.Read("word", word, "uint32")])])

    def judge(reference, run):
        yield ge.equal("word", run["store"]["word"], reference["word"], "it is an integer")

    experiment = ge.Experiment(reference=reference, plan=plan, judge=judge)
    """


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


class Project:
    """Experiments that each store a word, in a browser that counts its starts."""

    def __init__(self, folder, temporary):
        self.folder, self.tag, self.temporary = folder / "project", uuid.uuid4().hex, temporary
        self.brake, self._starts = folder / "brake", folder / "starts"
        self.browser = browser = folder / "browser"
        browser.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] || echo >> {self._starts}\n'
            f'exec {working_browser()} "$@"\n'
        )
        browser.chmod(0o755)
        self.settings = {"backends": "chrome", "browser": browser}

    def add(self, name, word, body=None, waits=False):
        body = body or f"atomicStore(&word, {word}u);"
        code = EXPERIMENT.format(word=word, body=body, brake=self.brake if waits else "/nothing")
        write_experiment(self.folder / name, experiment_py=code)

    def starts(self):
        return len(self._starts.read_text())

    def run_one_by_one(self):
        variables = {TAG: self.tag, "TMPDIR": self.temporary}
        return snakemake(self.folder, "--cores", "1", env=variables, **HERE | self.settings)

    def start_until_a_browser_waits(self, second=None, **settings):
        """The second experiment goes on when `brake` is gone."""
        self.add("first", 1)
        self.add("second", 2, second, waits=True)
        self.brake.touch()
        run = start(self.folder, self.tag, **self.settings | settings)
        until(lambda: list(self.folder.glob(".gpu-evidence/*/first/*/judge-*/chrome-*/summary.*")))
        assert named(self.tag, "--type=gpu-process")
        return run


@pytest.fixture
def words(tmp_path):
    # Chrome makes a socket there, whose path has to be short.
    with tempfile.TemporaryDirectory() as temporary:
        project = Project(tmp_path, temporary)
        yield project
        project.brake.unlink(missing_ok=True)
        until(lambda: not tagged(project.tag), 30)


def test_one_browser_serves_jobs_in_turn_and_leaves_nothing_behind(words):
    for word in (1, 2, 3):
        words.add(f"word{word}", word)
    expect(words.run_one_by_one(), 0)
    assert words.starts() == 1
    assert not named(words.tag, "--type=")
    left = [file.name for file in Path(words.temporary).iterdir()]
    assert not [name for name in left if "playwright" in name or name.endswith(".conf")]


def test_a_browser_that_has_seen_a_gpu_error_is_not_used_again(words):
    for name in ("first", "second"):
        words.add(name, 1, "let wrong: u32 = 1.5f;")
    expect(words.run_one_by_one(), 1, "Some checks failed")
    assert words.starts() == 2


@pytest.mark.parametrize("victim", ["gpu", *slow("browser", "driver", "worker")])
def test_a_spare_that_has_died_is_replaced(words, victim):
    run = words.start_until_a_browser_waits()
    driver = named(words.tag, "run-driver")
    gpu = named(words.tag, "--type=gpu-process")
    victims = {"gpu": [gpu], "browser": driver.children(recursive=True), "driver": [driver]}
    for process in victims.get(victim, [driver.parent()]):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    until(lambda: named(words.tag, "--type=gpu-process") != gpu, 30)
    words.brake.unlink()
    assert run.wait() == 0
    assert verdicts(words.folder, "second")["chrome"] == "pass"
    assert words.starts() == 2


def test_a_browser_is_not_used_under_other_settings(words):
    program = compile_plan(ge.Plan([ge.Case("none", [])]), "none", "quick", words.folder)
    with Worker("chrome") as worker:
        for clock, stay_open in (("fine", True), ("fine", True), ("coarse", False)):
            settings = Settings(adapter="software", browser=str(words.browser), clock=clock)
            page = page_files(program, None)
            worker.measure(Assignment("chrome", settings, program, page, stay_open=stay_open))
    assert words.starts() == 2


@pytest.mark.parametrize("how", ["kill -9 of Snakemake", *slow("kill -9 of its group", "Ctrl-C")])
def test_a_spare_and_what_a_reference_started_end_with_the_run(words, how):
    run = words.start_until_a_browser_waits()
    KILLS[how](run)
    run.wait()
    until(lambda: not tagged(words.tag), 30)
    assert not (words.folder / "evidence").exists()


def test_what_a_reference_started_ends_at_its_deadline(words):
    words.add("only", 1, waits=True)
    words.brake.touch()
    assert start(words.folder, words.tag, deadline=2, **words.settings).wait() != 0
    until(lambda: not tagged(words.tag), 10)


@pytest.mark.parametrize("end", ["crash", *slow("deadline")])
def test_a_spare_is_watched_like_a_new_process(words, end):
    endless = "while atomicLoad(&word) == 0u { while atomicLoad(&word) == 0u {} }"
    run = words.start_until_a_browser_waits(endless, deadline=15)
    spare = named(words.tag, "run-driver").parent()
    words.brake.unlink()
    if end == "crash":
        gpu = named(words.tag, "--type=gpu-process")
        before = gpu.cpu_times().user
        until(lambda: gpu.cpu_times().user > before + 1)
        spare.kill()
    assert run.wait() != 0
    (log,) = words.folder.glob(".gpu-evidence/*/second/*/logs/chrome-*.log")
    said = {"deadline": "no result within 15 s", "crash": "the measurement crashed"}[end]
    assert f"{said} in the case 'store'" in log.read_text()
    assert words.starts() == 1
