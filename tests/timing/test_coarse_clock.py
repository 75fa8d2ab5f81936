import numpy as np

from gpu_evidence.judge.summarise import read_run
from support import expect, read, run_here


def test_batches_outlast_chromes_real_coarse_clock(project):
    expect(run_here(project, backends="chrome", clock="coarse"), 0)
    folder = project / "evidence/runs/chrome-swiftshader-coarse/tiny"
    (timing,) = read(folder / "summary.json")["timings"]
    assert timing["clock_step_ns"] == 65536
    assert timing["repeats"] > 1
    assert timing["ratio"] > 0
    samples = read_run(folder)["polynomial"].samples("speed")
    assert not (samples.pass_ns % 65536).any()
    assert np.all(samples.repeats == timing["repeats"])
