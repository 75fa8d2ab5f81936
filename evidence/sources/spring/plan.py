"""The GPU only steps. Exact motion and energies stay on the host, clear of WGSL's sin and cos."""

import numpy as np

import gpu_evidence.api as ge

from .controls import SHADER_BUGS
from .scene import DURATION, JOBS, SPRING, START, Job

_SHADER = ge.Shader("spring.wgsl")
_STARTS = np.cumsum([0, *(job.steps + 1 for job in JOBS.values())])
# Room for the smallest step of the page's slider, 0.01 s.
_PAGE_ROWS = 100 * DURATION + 1


def plan(reference: ge.Reference) -> ge.Plan:
    words = [_words(job, row) for job, row in zip(JOBS.values(), _STARTS[:-1], strict=True)]
    jobs, rows = ge.Buffer(np.array(words)), int(_STARTS[-1])
    expected = np.concatenate([reference[f"states/{name}"] for name in JOBS]).astype(np.float32)
    page_job = ge.Buffer(words[0], label="job")
    return ge.Plan(
        [
            ge.Case("euler", _steps(jobs, rows, _SHADER, expected)),
            *(bug.case(_steps(jobs, rows, bug.shader(_SHADER))) for bug in SHADER_BUGS),
        ],
        actions={"simulate": _steps(page_job, _PAGE_ROWS, _SHADER)},
        assets={"model": np.array([SPRING.mass, SPRING.stiffness, START[0], DURATION], np.float32)},
    )


def runs_of(case: ge.CaseResult) -> dict[str, ge.Array]:
    return dict(zip(JOBS, np.split(case["states"].astype(np.float64), _STARTS[1:-1]), strict=True))


def _words(job: Job, first_row: int) -> ge.Array:
    fields = {
        "start": job.start,
        "h": job.h,
        "stiffness_per_mass": job.spring.stiffness / job.spring.mass,
        "semi_implicit": job.method == "semi_implicit",
        "steps": job.steps,
        "first_row": first_row,
    }
    return ge.pack(_SHADER, "Job", fields)


def _steps(
    jobs: ge.Buffer, rows: int, shader: ge.Shader, expect: ge.Array | None = None
) -> list[ge.Step]:
    states = ge.Buffer(8 * rows)
    pipeline = ge.ComputePipeline(shader)
    return [
        ge.Dispatch(pipeline, {0: jobs, 1: states}, jobs.size // 32),
        ge.Read("states", states, shape=(rows, 2), expect=expect),
    ]
