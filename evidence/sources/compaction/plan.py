"""Every job is run from a poisoned output and audited; the large ones are then timed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

import gpu_evidence.api as ge

from . import scene
from .controls import BUGS
from .rig import Rig, shader_for
from .scene import Job

_PAGE_JOB = Job(1 << 18)


def plan(reference: ge.Reference) -> ge.Plan:
    repeated, repeats = scene.REPEATED[reference.scale]
    timed = scene.timed_jobs(reference.scale)
    # A comparison copies its buffers whole when it moves them, so each size has its own.
    sized = cache(Rig)
    large = sized(repeated.length)
    cases = [
        ge.Case("edges", _audits({job.name: job for job in scene.EDGES})),
        ge.Case("listed", _listed(scene.LISTED)),
        ge.Case(
            "overflow",
            [
                *_listed(scene.OVERFLOWING),
                *_audits({f"capacity={job.room}": job for job in scene.TIGHT}),
            ],
        ),
        ge.Case("many_tiles", _audits({"audit": scene.MANY_TILES})),
        ge.Case("too_few_workgroups", _one_workgroup(scene.LISTED)),
        ge.Case("ordered", _audits({job.name: job for job in scene.ORDERED})),
        ge.Case("ordered_listed", _listed(scene.LISTED.ordered)),
        ge.Case("ordered_no_waiting", _audits({"audit": scene.MIXED}, overrides=scene.NO_WAITING)),
        ge.Case("ordered_too_few_workgroups", _one_workgroup(scene.PAST_ONE_WORKGROUP)),
        *map(_bug_case, BUGS),
        *(
            ge.Case(name, [large.fill(), ge.Repeat(repeats, large.audited(job, "audit"))])
            for name, job in (("repeated", repeated), ("ordered_repeated", repeated.ordered))
        ),
        *(
            _timed(sized(max(job.length, repeated.length)), job, headline=job == timed[0])
            for job in timed
        ),
    ]
    return ge.Plan(
        cases, actions=_page_actions(), assets={"most": np.array([_PAGE_JOB.length], np.uint32)}
    )


def timed_compaction(rig: Rig, job: Job, work: ge.ComputePass) -> ge.Variant:
    return ge.Variant(
        [work],
        setup=[ge.Clear(rig.tally)],
        reads=[ge.Read("tally", rig.tally, "uint32")],
        items=job.length,
        bytes=8 * job.copied_words,
    )


def _bug_case(bug: ge.Bug) -> ge.Case:
    job = bug.options["job"]
    shader = bug.shader(shader_for(job))
    return bug.case(_audits({"audit": job}, shader, bug.options.get("overrides")))


def _audits(
    named: Mapping[str, Job],
    shader: ge.Shader | None = None,
    overrides: Mapping[str, int] | None = None,
) -> list[ge.Step]:
    rig = Rig(max(job.length for job in named.values()))
    steps: list[ge.Step] = [rig.fill()]
    for name, job in named.items():
        steps += rig.audited(job, name, rig.compact(job, shader, overrides))
    return steps


def _listed(job: Job) -> list[ge.Step]:
    rig = Rig(job.length)
    return [
        rig.fill(),
        *rig.audited(job, "audit"),
        ge.Read("output", rig.output, "uint32", job.room),
    ]


def _one_workgroup(job: Job) -> list[ge.Step]:
    rig = Rig(job.length)
    reset, compact = rig.compact(job).dispatches
    return [
        rig.fill(),
        reset,
        replace(compact, workgroups=1),
        ge.Read("tally", rig.tally, "uint32"),
    ]


def _timed(rig: Rig, job: Job, headline: bool) -> ge.Case:
    kernels = {"ordered": rig.compact(job.ordered), "compact": rig.compact(job)}
    if headline:
        kernels["atomic_per_item"] = rig.atomic_per_item(job)
    # The audit learns from the tally how much was written, and a copy keeps none.
    copied = np.array([job.copied_words, 0, 0], np.uint32)
    copy = rig.copy(job)
    steps = rig.audited(scene.copy_job(job), "copy", copy, ge.Copy(ge.Buffer(copied), rig.tally))
    last = ge.Read("last", rig.output, "uint32", 1, offset=4 * job.copied_words - 4)
    wipe = ge.Clear(rig.output, last.offset, 4)
    variants = {"copy": ge.Variant([copy], setup=[wipe], reads=[last], bytes=8 * job.copied_words)}
    for name, kernel in kernels.items():
        steps += rig.audited(job.ordered if name == "ordered" else job, name, kernel)
        variants[name] = timed_compaction(rig, job, kernel)
    timing = ge.Compare("time", variants, rounds=30 if headline else 12)
    return ge.Case(job.name, [rig.fill(), *steps, timing])


def _page_actions() -> dict[str, list[ge.Step]]:
    rig = Rig(_PAGE_JOB.length)
    actions = {}
    for name, capacity in (("roomy", None), ("cramped", 1000)):
        job = Job(_PAGE_JOB.length, capacity=capacity)
        actions[name] = [rig.fill(), *rig.audited(job, "audit", rig.compact(job, label=name))]
    return actions
