import numpy as np
import pytest

import gpu_evidence.api as ge


@pytest.mark.parametrize("backend", ["wgpu", "chrome"])
def test_a_read_declares_infinities_for_itself_alone_and_never_nan(backend):
    mask = np.float32([0, -np.inf])
    reads = [
        ge.Read("declared", ge.Buffer(mask), infinities=True),
        ge.Read("undeclared", ge.Buffer(mask)),
        ge.Read("nan", ge.Buffer(np.float32([np.inf, np.nan])), infinities=True),
    ]
    experiment = ge.Experiment(
        reference=lambda scale: {"mask": mask},
        plan=lambda reference: ge.Plan([ge.Case("a", reads)]),
        judge=lambda _, run: [ge.close("mask", run["a"]["declared"], mask, ge.ulps(1), "a copy")],
    )
    summary = ge.check(experiment, backend=backend, adapter="software")
    (failed,) = [check for check in summary.checks if not check.passed]
    assert sorted(failed.detail.splitlines()) == [
        "a/nan at [1]",
        "a/undeclared at [1]. If infinities are meant, say so with ge.Read(..., infinities=True).",
    ]
