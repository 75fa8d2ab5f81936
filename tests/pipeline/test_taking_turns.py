"""A timed case has the machine to itself, and the other cases share it."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.assignment import Assignment
from gpu_evidence.backends.deadline import Deadline
from gpu_evidence.backends.supervisor import Worker
from gpu_evidence.errors import SetupError
from gpu_evidence.experiment.page import page_files
from gpu_evidence.pipeline.machine_lock import machine_lock
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan
from support import cli, expect, run_here

SHARING = """
import sys, time
from gpu_evidence.pipeline.machine_lock import machine_lock
with machine_lock(alone=False) as take_turn:
    for _ in range(20):
        print(time.time(), flush=True)
        time.sleep(float(sys.argv[1]))
        take_turn(False)
"""
ENDLESS = """
@group(0) @binding(0) var<storage, read_write> word: atomic<u32>;
@compute @workgroup_size(64) fn main() {
  for (var turn = 0u; turn < 60000u; turn++) { atomicAdd(&word, turn); }
}"""


def measure(cases, backend, before_case, **settings):
    program = compile_plan(ge.Plan(cases), "turns", "quick", Path.cwd())
    settings = Settings(adapter="software", **settings)
    with Worker(backend) as worker:
        assignment = Assignment(backend, settings, program, page_files(program, None))
        return ge.Run(*worker.measure(assignment, before_case))


def two_timed_cases():
    word = ge.Buffer(4)
    variant = ge.Variant([ge.Clear(word)], reads=[ge.Read("word", word, "uint32")])
    return [ge.Case(name, [ge.Compare("time", {"only": variant})]) for name in ("one", "two")]


@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_a_case_starts_only_when_it_is_its_turn(backend):
    run = measure(two_timed_cases(), backend, lambda case: time.sleep(2 if case == "two" else 0))
    one, two = (run[name].samples("time") for name in ("one", "two"))
    assert (two.stamps.min() - one.stamps.max()) * one.period_ns > 2e9


def test_waiting_for_a_turn_does_not_count_towards_the_deadline():
    run = measure(two_timed_cases(), "wgpu", lambda case: time.sleep(3), deadline=5)
    assert run["two"]["time/only/word"] == 0


def test_a_deadline_counts_the_time_before_a_pause():
    deadline = Deadline(60, lambda: None)
    time.sleep(0.05)
    deadline.pause()
    assert deadline.seconds_left <= 59.95


def test_jobs_between_cases_let_a_waiting_timing_go_first():
    command = [sys.executable, "-c", SHARING]
    jobs = [
        subprocess.Popen([*command, str(0.3 + n / 3)], stdout=subprocess.PIPE) for n in range(10)
    ]
    try:
        for job in jobs:
            job.stdout.readline()
        asked = time.time()
        with machine_lock(alone=True):
            for job in jobs:
                job.kill()
        # A case may begin while the timing is still asking.
        assert not [start for job in jobs for start in job.stdout if float(start) > asked + 1]
    finally:
        for job in jobs:
            job.kill()
            job.communicate()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_a_case_that_reads_nothing_ends_before_the_next_turn(backend):
    pipeline = ge.ComputePipeline(ge.Shader(code=ENDLESS))
    endless = ge.Dispatch(pipeline, {0: ge.Buffer(4)}, (4096, 4096))
    cases, turns = [ge.Case("slow", [endless]), ge.Case("next", [ge.Clear(ge.Buffer(4))])], []
    with pytest.raises(SetupError, match="slow"):
        measure(cases, backend, turns.append, deadline=12)
    assert turns == ["slow"]


def test_a_timed_case_waits_for_other_work_and_strict_does_not(tmp_path):
    expect(cli(tmp_path, "new", "tiny"), 0)
    with ThreadPoolExecutor() as pool:
        with machine_lock(alone=False):
            expect(run_here(tmp_path, backends="strict"), 0)
            timed = pool.submit(run_here, tmp_path, backends="wgpu")
            time.sleep(6)
            assert not list(tmp_path.glob(".gpu-evidence/quick/tiny/*/wgpu-*/record.json"))
        expect(timed.result(), 0, "Done: measure tiny on wgpu")
