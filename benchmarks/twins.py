"""How often equal variants get a winner on real hardware, and whether 3% more work is found.

Each variant has a pipeline and buffers of its own, as users write them. Every run is a fresh
process. Run with `python benchmarks/twins.py [RUNS [RUNS_WITH_3%_MORE]]`. A software adapter says
nothing here.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import gpu_evidence.api as ge
from gpu_evidence.backends.assignment import Assignment
from gpu_evidence.backends.supervisor import Worker
from gpu_evidence.experiment.page import page_files
from gpu_evidence.pipeline.machine_lock import machine_lock
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan
from gpu_evidence.report.tables import markdown_table

KERNEL = """
override steps = 0u;
@group(0) @binding(0) var<storage> given: array<u32>;
@group(0) @binding(1) var<storage, read_write> mixed: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var word = given[id.x] + id.x;
  for (var step = 0u; step < steps; step++) { word = word * 747796405u + (word >> 9u); }
  mixed[id.x] = word;
}
"""
WORKLOADS = {
    "64 KB": (1 << 14, 0),
    "8 MB": (1 << 21, 0),
    "64 MB": (65535 * 256, 0),
    "1 MB, compute-bound": (1 << 18, 200),
}
"""Words in each buffer, and steps of arithmetic on each."""
PAIRS = 4
EQUAL, THREE_PER_CENT_MORE = (1, 1), (33, 34)
"""Dispatches in each of the two variants."""


def variant(words: int, steps: int, dispatches: int) -> ge.Variant:
    given, mixed = ge.Buffer(4 * words), ge.Buffer(4 * words)
    pipeline = ge.ComputePipeline(ge.Shader(code=KERNEL), constants={"steps": steps})
    work = ge.ComputePass([ge.Dispatch(pipeline, {0: given, 1: mixed}, words // 256)] * dispatches)
    return ge.Variant([work], reads=[ge.Read("mixed", mixed, "uint32", 4)])


def fresh_run(backend: str, dispatches: tuple[int, int]) -> Iterator[tuple[str, ge.Timing]]:
    cases = [
        ge.Case(
            f"{name}#{pair}",
            [
                ge.Compare(
                    "time", {v: variant(*work, n) for v, n in zip("ab", dispatches, strict=True)}
                )
            ],
        )
        for name, work in WORKLOADS.items()
        for pair in range(PAIRS)
    ]
    program = compile_plan(ge.Plan(cases), "twins", "quick", Path.cwd())
    with Worker(backend) as worker:
        run = ge.Run(
            *worker.measure(Assignment(backend, Settings(), program, page_files(program, None)))
        )
    for case in run.record.cases:
        if case.errors:
            raise SystemExit(str(case.errors[0]))
        yield case.name.partition("#")[0], run[case.name].comparison("time").timing("a", "b")


def rows_for(backend: str, runs: int, planted_runs: int) -> Iterator[list[str]]:
    start = time.perf_counter()
    equal = [found for _ in range(runs) for found in fresh_run(backend, EQUAL)]
    print(f"{backend}: {(time.perf_counter() - start) / len(equal):.2f} s a comparison")
    planted = [
        found for _ in range(planted_runs) for found in fresh_run(backend, THREE_PER_CENT_MORE)
    ]
    for workload in WORKLOADS:
        same, more = ([t for name, t in found if name == workload] for found in (equal, planted))
        outcomes = (
            [timing.verdict in ("faster", "slower") for timing in same],
            [(timing.low or 2) <= 1 <= (timing.high or 0) for timing in same],
            [timing.verdict == "slower" for timing in more],
        )
        ratios = sorted(timing.ratio or 0 for timing in same)
        span = f"{ratios[0]:.3f} to {ratios[-1]:.3f}"
        yield [backend, workload, span, *(f"{sum(each)} of {len(each)}" for each in outcomes)]


def main(runs: str = "6", planted_runs: str = "2") -> None:
    header = ["backend", "each buffer", "ratios", "winners", "interval holds 1", "3% found"]
    with machine_lock(alone=True):
        for backend in ("chrome", "wgpu"):
            rows = list(rows_for(backend, int(runs), int(planted_runs)))
            # Each takes minutes, and should outlive an interruption of the next.
            print(markdown_table([header, *rows]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
