"""Jobs that are forked from one warm process behave as if each had started afresh."""

import json
import sys

import pytest

from support import expect, run_here, write_experiment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

NOTES_ITS_START = """
    import json, os, sys
    import numpy as np
    import gpu_evidence.api as ge

    def reference(scale):
        seen = {
            "forked": "--serve" in sys.orig_argv,
            "left": getattr(np, "left_by", __name__) != __name__,
            "threads": os.environ["OPENBLAS_NUM_THREADS"],
        }
        np.left_by = __name__
        print(f"seen {json.dumps(seen)};", file=sys.stderr, flush=True)
        os.abort()

    plan = lambda reference: ge.Plan([ge.Case("none", [])])
    experiment = ge.Experiment(reference=reference, plan=plan, judge=lambda *_: [])
    """


@pytest.mark.parametrize(("threads", "forked"), [("1", True), ("3", False)])
def test_a_job_inherits_nothing_from_another_and_its_crash_is_an_error(tmp_path, threads, forked):
    for name in ("first", "second"):
        write_experiment(tmp_path / name, experiment_py=NOTES_ITS_START)
    run = run_here(tmp_path, "--set-threads", f"reference={threads}")
    output = expect(run, 1, "ended before it was done")
    seen = [json.loads(part.partition(";")[0]) for part in output.split("seen ")[1:]]
    assert seen == 2 * [{"forked": forked, "left": False, "threads": threads}]
    assert not (tmp_path / "evidence").exists()
