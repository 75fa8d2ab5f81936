import numpy as np

from gpu_evidence.judge.saved import read_run
from support import expect, read, run_here


def test_batches_outlast_chromes_real_coarse_clock(project):
    expect(run_here(project, backends="chrome", clock="coarse", scale="full"), 0)
    folder = project / "evidence/runs/chrome-swiftshader-coarse-full/tiny"
    (timing,) = read(folder / "summary.json")["timings"]
    assert timing["clock_step_ns"] == 65536
    assert timing["ratio"] > 0
    # The batch aims at 125 steps, from a probe that a busy machine may have slowed.
    assert min(v["median_ns"] for v in timing["variants"]) * timing["repeats"] > 10 * 65536
    samples = read_run(folder)["polynomial"].samples("speed")
    assert not (samples.pass_ns % 65536).any()
    assert np.all(samples.repeats == timing["repeats"])
