import json
import shutil

import numpy as np

from gpu_evidence.evidence.download import save_run
from gpu_evidence.judge.saved import read_run
from gpu_evidence.timing.samples import FIRST_STAMP, WAIT_NS
from support import cli, edit, expect, run_folder, run_here


def with_times(project, name, span_ns):
    """A copy of the evidence whose wgpu samples all took about `span_ns`."""
    shutil.copytree(project / "evidence", project / name)
    run = read_run(run_folder(project))
    table = run.arrays["polynomial/speed"].copy()
    table[:, FIRST_STAMP + 1] = table[:, FIRST_STAMP] + span_ns + np.arange(len(table), dtype="u8")
    table[:, WAIT_NS] = span_ns + 1000
    (project / "raw").mkdir(exist_ok=True)
    save_run(project / "raw", run.record, {**run.arrays, "polynomial/speed": table})
    expect(cli(project, "import", "raw", "--replace", "--source", ".", "--evidence", name), 0)


def test_the_gate_fails_only_beyond_its_limit(project):
    with_times(project, "a", 1_000_000)
    with_times(project, "b", 1_080_000)
    changes = json.loads(expect(cli(project, "compare", "a", "b", "--format", "json"), 0))
    assert {round(c["ratio"], 3) for c in changes if c["run"].startswith("wgpu")} == {1.08}
    expect(cli(project, "compare", "a", "b", "--fail-slower", "5%"), 1, "SLOWER wgpu-")
    expect(cli(project, "compare", "a", "b", "--fail-slower", "10%"), 0)
    expect(cli(project, "compare", "b", "a", "--fail-slower", "5%"), 0)
    expect(cli(project, "compare", "a", "b", "--fail-slower", "0.05"), 2, "such as 5%")


def test_times_on_different_adapters_are_not_compared(green_project):
    targets = ["chrome-swiftshader", run_folder(green_project).parent]
    expect(cli(green_project, "compare", *targets), 0, "cannot be compared")
    expect(cli(green_project, "compare", *targets, "--fail-slower", "5%"), 2, "on one adapter")
    expect(cli(green_project, "compare", "chrome-swift", targets[0]), 2, "Did you mean")


def test_a_new_failure_and_a_moved_figure_show(project):
    shutil.copytree(project / "evidence", project / "before")
    edit(project / "tiny/polynomial.wgsl", "x[id.x] + 1.0", "x[id.x] + 2.0")
    expect(run_here(project), 1)
    result = cli(project, "compare", "before", "evidence", "--format", "markdown")
    expect(result, 1, "| verdict |  | pass | fail |", r"| figure | horner\_error |")
