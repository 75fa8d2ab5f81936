"""compact.wgsl beside CUB's `DeviceSelect::If`, which also keeps the order, and CUDA's copy."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import median_us, speedup
from . import jobs
from .checks import audit_checks
from .cub import Cub
from .plan import timed_compaction
from .rig import Rig

_SIZE_LIMITS = ("maxBufferSize", "maxStorageBufferBindingSize")


def measure(reference: ge.Reference, bench: ge.Bench) -> None:
    job = jobs.HEADLINE[reference.scale]
    cub = Cub(ge.RandomWords(jobs.SEED, job.length).values())
    bench.version("cub", cub.version)
    bench.version("cuda_device", cub.device)
    rig = Rig(job.length)
    gpu = bench.gpu(limits=dict.fromkeys(_SIZE_LIMITS, rig.output.size))
    bench.save("select", "audit", gpu.play([rig.fill(), *rig.audited(job, "audit")])["audit"])
    size = 8 * job.copied_words
    variants = {
        "compact": gpu.timed(timed_compaction(rig, job, rig.compact(job))),
        "cub": ge.ClockedVariant(
            partial(cub.time_select, job.threshold),
            lambda: {"tally": jobs.tally_of(cub.selected(job.threshold))},
            items=job.length,
            bytes=size,
        ),
        "cuda_copy": ge.ClockedVariant(
            partial(cub.time_copy, job.copied_words),
            lambda: {"tally": jobs.tally_of(cub.copied(job.copied_words))},
            bytes=size,
        ),
    }
    bench.compare("select", "time", variants)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    job, case = jobs.HEADLINE[reference.scale], run["select"]
    yield from ge.under("compact", audit_checks(reference, job, case["audit"]))
    expected = {
        "compact": np.array([reference[job.name][0], 0, 0]),
        "cub": reference[job.name],
        "cuda_copy": reference[jobs.copy_job(job).name],
    }
    for name, tally in expected.items():
        found = case[f"time/{name}/tally"]
        yield ge.equal(f"{name}/after_timing", found, tally, "integers are compared exactly")
    cuda_device = run.record.versions["cuda_device"]
    yield ge.equal("same_gpu", cuda_device, run.record.adapter.name, "both ran on one model")
    time = case.comparison("time")
    over_cub = speedup(time, "compact", over="cub")
    yield ge.Figure("compaction_over_cub", over_cub)
    yield ge.Figure("compaction_share_of_cuda_copy", speedup(time, "compact", over="cuda_copy"))
    yield ge.Figure("median_us", median_us(time))
    if over_cub:
        yield ge.Answer(
            f"On {job.length:,} words it is {over_cub:.2f} times as fast as CUB's"
            " DeviceSelect::If, which also keeps the items' order."
        )


study = ge.Study(measure=measure, judge=judge)
