"""The buffers of a job, and the commands that run and audit it."""

from collections.abc import Mapping
from functools import cache

import gpu_evidence.api as ge

from ..shared.dispatch import covering
from .scene import ITEMS_PER_THREAD, SEED, THREADS, TILE, Job

_Bindings = dict[int, ge.Buffer | ge.Slice]

COMPACT = ge.Shader("compact.wgsl")
ORDERED = ge.Shader("ordered.wgsl")
_RESET, _ORDERED_RESET = (ge.ComputePipeline(shader, "reset") for shader in (COMPACT, ORDERED))
_WORKGROUPS_THAT_FILL_A_GPU = 1024
_TILES_PER_WORKGROUP = 32
_BASELINES = ge.Shader(["compact.wgsl", "baselines.wgsl"])
_BASELINE_THREADS = 256
_PER_ITEM = ge.ComputePipeline(_BASELINES, "atomic_per_item")
_COPY = ge.ComputePipeline(_BASELINES, "copy")
_AUDITOR = ge.Shader(["../shared/scramble.wgsl", "../shared/checksum.wgsl", "audit.wgsl"])
_POISON, _AUDIT = (ge.ComputePipeline(_AUDITOR, entry) for entry in ("poison", "audit"))
_AUDIT_IN_ORDER = ge.ComputePipeline(_AUDITOR, "audit", constants={"IN_ORDER": True})
_WORDS_PER_AUDITOR = 64 * 512
_GUARD_WORDS = 64


class Rig:
    """Random input and room for its output, for jobs of up to `length` items."""

    def __init__(self, length: int) -> None:
        self._words = ge.RandomWords(SEED, length)
        self.input = ge.Buffer(4 * (length + 3) // 16 * 16)
        self.output = ge.Buffer(4 * (length + _GUARD_WORDS))
        self.tally, self._checksum, self._damage = ge.Buffer(12), ge.Buffer(8), ge.Buffer(8)
        self._report = ge.Buffer(28)
        self._progress = ge.Buffer(4 * (3 + length // TILE))

    def fill(self) -> ge.Dispatch:
        return self._words.fill(self.input)

    def compact(
        self,
        job: Job,
        shader: ge.Shader | None = None,
        overrides: Mapping[str, int] | None = None,
        label: str = "",
    ) -> ge.ComputePass:
        constants = dict(overrides or {})
        if job.threads != THREADS:
            constants["THREADS"] = job.threads
        pipeline = _pipeline(shader or shader_for(job), tuple(constants.items()))
        if job.in_order:
            return self._in_order(job, pipeline)
        tiles = covering(max(job.length, 1), job.threads * ITEMS_PER_THREAD)
        return self._after_reset(pipeline, self._bindings(job, label), tiles)

    def atomic_per_item(self, job: Job) -> ge.ComputePass:
        groups = covering(job.length, _BASELINE_THREADS)
        return self._after_reset(_PER_ITEM, self._bindings(job), groups)

    def copy(self, job: Job) -> ge.Dispatch:
        bindings: _Bindings = {4: self.input, 5: ge.Slice(self.output, 0, 4 * job.copied_words)}
        return ge.Dispatch(_COPY, bindings, covering(job.copied_words // 4, _BASELINE_THREADS))

    def poison(self, job: Job) -> list[ge.Command]:
        guarded, groups = self._guarded(job)
        return [
            ge.Dispatch(_POISON, {0: self.tally}, 1),
            ge.Dispatch(_POISON, {0: guarded}, groups),
        ]

    def audit(self, job: Job, name: str) -> list[ge.Step]:
        """Reads holes, strays, the checksum's two words, and then the tally."""
        guarded, groups = self._guarded(job)
        bindings: _Bindings = {0: guarded, 1: self.tally, 2: self._damage, 7: self._checksum}
        commands: list[ge.Command] = [
            ge.Clear(self._checksum),
            ge.Clear(self._damage),
            ge.Dispatch(_AUDIT_IN_ORDER if job.in_order else _AUDIT, bindings, groups),
        ]
        for place, part in enumerate((self._damage, self._checksum, self.tally)):
            commands.append(ge.Copy(part, self._report, destination_offset=8 * place))
        return [ge.Submit(commands), ge.Read(name, self._report, "uint32")]

    def audited(self, job: Job, name: str, *work: ge.Command) -> list[ge.Step]:
        """Poisons the output, runs `work` or else the job, and audits the result."""
        return [
            ge.Submit([*self.poison(job), *(work or [self.compact(job)])]),
            *self.audit(job, name),
        ]

    def _in_order(self, job: Job, pipeline: ge.ComputePipeline) -> ge.ComputePass:
        tiles = max(-(-job.length // TILE), 1)
        groups = min(tiles, max(_WORKGROUPS_THAT_FILL_A_GPU, tiles // _TILES_PER_WORKGROUP))
        progress: _Bindings = {3: self.tally, 4: self._progress}
        reset = ge.Dispatch(_ORDERED_RESET, progress, 1 + tiles // THREADS)
        return ge.ComputePass(
            [reset, ge.Dispatch(pipeline, self._bindings(job) | progress, groups)]
        )

    def _after_reset(
        self, pipeline: ge.ComputePipeline, bindings: _Bindings, groups: tuple[int, int]
    ) -> ge.ComputePass:
        reset = ge.Dispatch(_RESET, {3: self.tally}, 1)
        return ge.ComputePass([reset, ge.Dispatch(pipeline, bindings, groups)])

    def _bindings(self, job: Job, label: str = "") -> _Bindings:
        if job.length > self._words.count or job.room > self._words.count:
            raise ValueError(f"{job} does not fit buffers of {self._words.count} items")
        values = ge.pack(COMPACT, "Parameters", {"length": job.length, "threshold": job.threshold})
        parameters = ge.Buffer(values, "UNIFORM | COPY_DST", label=label)
        output = ge.Slice(self.output, 0, 4 * job.room)
        return {0: parameters, 1: self.input, 2: output, 3: self.tally}

    def _guarded(self, job: Job) -> tuple[ge.Slice, int]:
        words = job.room + _GUARD_WORDS
        return ge.Slice(self.output, 0, 4 * words), -(-words // _WORDS_PER_AUDITOR)


def shader_for(job: Job) -> ge.Shader:
    return ORDERED if job.in_order else COMPACT


@cache
def _pipeline(shader: ge.Shader, constants: tuple[tuple[str, int], ...]) -> ge.ComputePipeline:
    return ge.ComputePipeline(shader, "compact", constants=dict(constants))
