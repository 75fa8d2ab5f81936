"""Every scheduler is audited on every workload, and then they are timed side by side."""

from collections.abc import Sequence
from functools import cache

import numpy as np

import gpu_evidence.api as ge

from ..shared.dispatch import covering, uniform_words
from .controls import BUGS, SLOT_AS_ID
from .scene import ARTICLE, LAST_RAYS, LOSSLESS, MIRRORS, RAGGED, SCHEDULERS, SWEEP, Workload

_SCENE_FILES = {
    "mirrors": ["../shared/mirrors.wgsl", "ray.wgsl", "scene_mirrors.wgsl"],
    "synthetic": ["../shared/scramble.wgsl", "ray.wgsl", "scene_synthetic.wgsl"],
}
_AUDIT = ge.ComputePipeline(
    ge.Shader(["../shared/scramble.wgsl", "../shared/checksum.wgsl", "audit.wgsl"])
)
_ARTICLE_THREADS, _THREADS = 64, 256
# The queues' workgroups fill a large GPU several times over; more would find nothing to do. The
# refill's are fewer, so that each lane gets many rays.
_MOST_STRIDING = {"tuned_queue": 4096, LOSSLESS: 4096, "refill": 1024}
_RAYS_PER_AUDITOR = 64 * 64

_SMALLEST_RIG = 1 << 12
_PAGE_IMAGE = Workload("mirrors", 128 * 128)


class Rig:
    """Buffers for workloads of up to `rays` rays.

    `most_striding` replaces the limit on the workgroups of the tuned queue and the refill.
    """

    def __init__(self, rays: int, most_striding: int | None = None) -> None:
        self._most_striding = most_striding
        self.results = ge.Buffer(16 * rays)
        self._states = ge.Buffer(48 * rays)
        self._queues = ge.Buffer(40 * rays), ge.Buffer(40 * rays)
        self._parameters = ge.Buffer(32, "UNIFORM | COPY_DST")
        self._lengths = ge.Buffer(4 * 64)
        self._checksum, self._report = ge.Buffer(8), ge.Buffer(16)

    def commands(
        self, scheduler: str, workload: Workload, bug: ge.Bug | None = None
    ) -> list[ge.Command]:
        """One whole frame. A `bug` is planted in a scheduler of several stages."""
        if 16 * workload.rays > self.results.size:
            raise ValueError(f"{workload} does not fit buffers of {self.results.size // 16} rays")
        first, later = _pipelines(workload.scene, scheduler, bug)
        groups = _workgroups(scheduler, workload.rays, self._most_striding)
        if scheduler in ("megakernel", "refill"):
            return [ge.Dispatch(first, {0: self._parameters, 2: self.results}, groups)]
        stages = [
            ge.Dispatch(later if stage else first, self._bindings(stage), groups)
            for stage in range(workload.bounces)
        ]
        reset = [] if scheduler == "scan" else [ge.Clear(self._lengths)]
        return [*reset, ge.ComputePass(stages)]

    def audited(self, workload: Workload, name: str, commands: list[ge.Command]) -> list[ge.Step]:
        """Runs the commands on erased results, then reads the checksums of all and the sample.

        It also loads the workload's parameters, so no commands can be timed before their audit.
        """
        steps: list[ge.Command] = [ge.Clear(self.results, size=16 * workload.rays), *commands]
        for place, step in enumerate((1, workload.sample_step)):
            bindings = {0: uniform_words(workload.rays, step), 2: self.results, 7: self._checksum}
            steps += [
                ge.Clear(self._checksum),
                ge.Dispatch(_AUDIT, bindings, -(-workload.rays // step // _RAYS_PER_AUDITOR)),
                ge.Copy(self._checksum, self._report, destination_offset=8 * place),
            ]
        load = ge.Write(self._parameters, _parameters(workload))
        return [load, ge.Submit(steps), ge.Read(name, self._report, np.uint32, (2, 2))]

    def _bindings(self, stage: int) -> dict[int, ge.Buffer]:
        return {
            0: self._parameters,
            1: uniform_words(stage),
            2: self.results,
            3: self._queues[stage % 2],
            4: self._queues[1 - stage % 2],
            5: self._states,
            7: self._lengths,
        }


def _workgroups(scheduler: str, rays: int, most_striding: int | None) -> int | tuple[int, int]:
    if scheduler in _MOST_STRIDING:
        return min(-(-rays // _THREADS), most_striding or _MOST_STRIDING[scheduler])
    return covering(rays, _THREADS if scheduler == "megakernel" else _ARTICLE_THREADS)


def _parameters(w: Workload) -> ge.Array:
    return np.array([w.rays, w.width, w.bounces, w.threshold, w.work], np.uint32)


@cache
def _pipelines(
    scene: str, scheduler: str, bug: ge.Bug | None
) -> tuple[ge.ComputePipeline, ge.ComputePipeline]:
    """For the first bounce and for later ones."""
    if scheduler in ("megakernel", "refill"):
        whole = ge.ComputePipeline(ge.Shader([*_SCENE_FILES[scene], "megakernels.wgsl"]), scheduler)
        return whole, whole
    files, constants = ["article.wgsl"], {"QUEUED": float(scheduler == "article_queue")}
    if scheduler in ("tuned_queue", LOSSLESS):
        files = ["../shared/queue.wgsl", "tuned.wgsl"]
        constants = {"PACKED": float(scheduler != LOSSLESS)}
    shader = ge.Shader([*_SCENE_FILES[scene], *files])
    if bug:
        shader = bug.shader(shader)
    layout: dict[int, ge.BufferBinding] = dict.fromkeys((2, 4, 5, 7), "storage")
    layout |= {0: "uniform", 1: "uniform", 3: "read-only-storage"}
    first, later = (
        ge.ComputePipeline(shader, entry, constants=constants, layout=layout)
        for entry in ("first", "later")
    )
    return first, later


def plan(reference: ge.Reference) -> ge.Plan:
    mirrors, sweep = MIRRORS[reference.scale], SWEEP[reference.scale]
    # With so few workgroups even a small scene makes lanes refill and the queue stride.
    small = Rig(_PAGE_IMAGE.rays, most_striding=3)
    # A comparison copies its buffers whole when it moves them, so each size has its own.
    sized = cache(Rig)
    rigs = {w: sized(max(w.rays, _SMALLEST_RIG)) for w in [*mirrors, *sweep]}
    cases = [
        ge.Case("article", _article(small)),
        ge.Case("ragged", _audits(small, RAGGED)),
        *(_control(small, bug) for bug in BUGS),
        *(_timed(rigs[workload], workload, rounds=6) for workload in mirrors[:-1]),
        _timed(rigs[mirrors[-1]], mirrors[-1], rounds=12, schedulers=(*SCHEDULERS, LOSSLESS)),
        *(_timed(rigs[workload], workload, rounds=6) for workload in sweep),
    ]
    return ge.Plan(cases, actions=_page_actions(small))


def _audits(rig: Rig, workload: Workload, schedulers: Sequence[str] = SCHEDULERS) -> list[ge.Step]:
    runs = (rig.audited(workload, name, rig.commands(name, workload)) for name in schedulers)
    return [step for steps in runs for step in steps]


def _article(rig: Rig) -> list[ge.Step]:
    steps: list[ge.Step] = []
    for name in SCHEDULERS:
        steps += rig.audited(ARTICLE, name, rig.commands(name, ARTICLE))
        steps.append(ge.Read(f"{name}_results", rig.results, shape=(ARTICLE.rays, 4)))
    return steps


def _control(rig: Rig, bug: ge.Bug) -> ge.Case:
    faulty = rig.commands("tuned_queue", RAGGED, bug)
    return bug.case(rig.audited(RAGGED, "tuned_queue", faulty))


def _timed(
    rig: Rig, workload: Workload, rounds: int, schedulers: Sequence[str] = SCHEDULERS
) -> ge.Case:
    offset = 16 * (workload.rays - LAST_RAYS)
    variants = {
        name: ge.Variant(
            rig.commands(name, workload),
            setup=[ge.Clear(rig.results, offset, 16 * LAST_RAYS)],
            reads=[ge.Read("last", rig.results, shape=(LAST_RAYS, 4), offset=offset)],
            items=workload.rays,
        )
        for name in schedulers
    }
    timing = ge.Compare("time", variants, rounds=rounds, margin=0.03)
    return ge.Case(workload.name, [*_audits(rig, workload, schedulers), timing])


def _page_actions(rig: Rig) -> dict[str, list[ge.Step]]:
    runs = {name: rig.commands(name, _PAGE_IMAGE) for name in SCHEDULERS}
    runs["slot_as_id"] = rig.commands("tuned_queue", _PAGE_IMAGE, SLOT_AS_ID)
    image = ge.Read("image", rig.results, shape=(_PAGE_IMAGE.width, _PAGE_IMAGE.width, 4))
    return {
        name: [*rig.audited(_PAGE_IMAGE, "checksums", commands), image]
        for name, commands in runs.items()
    }
