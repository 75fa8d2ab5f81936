"""The buffers and commands that run and audit a job."""

from functools import cache

import numpy as np

import gpu_evidence.api as ge

from ..shared.dispatch import covering
from .jobs import ITEMS_PER_THREAD, SEED, THREADS, Job

_Bindings = dict[int, ge.Buffer | ge.Slice]

COMPACT = ge.Shader("compact.wgsl")
_RESET = ge.ComputePipeline(COMPACT, "reset")
_BASELINES = ge.Shader(["compact.wgsl", "baselines.wgsl"])
_BASELINE_THREADS = 256
_PER_ITEM = ge.ComputePipeline(_BASELINES, "atomic_per_item")
_COPY = ge.ComputePipeline(_BASELINES, "copy")
_AUDITOR = ge.Shader(["../shared/scramble.wgsl", "../shared/checksum.wgsl", "audit.wgsl"])
_POISON, _AUDIT = (ge.ComputePipeline(_AUDITOR, entry) for entry in ("poison", "audit"))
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

    def fill(self) -> ge.Dispatch:
        return self._words.fill(self.input)

    def compact(self, job: Job, shader: ge.Shader = COMPACT, label: str = "") -> ge.ComputePass:
        tiles = covering(max(job.length, 1), job.threads * ITEMS_PER_THREAD)
        return self._after_reset(_pipeline(shader, job.threads), self._bindings(job, label), tiles)

    def atomic_per_item(self, job: Job) -> ge.ComputePass:
        groups = covering(job.length, _BASELINE_THREADS)
        return self._after_reset(_PER_ITEM, self._bindings(job), groups)

    def copy(self, job: Job) -> ge.Dispatch:
        bindings: _Bindings = {
            4: self.input,
            5: ge.Slice(self.output, 0, 4 * job.copied_words),
        }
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
            ge.Dispatch(_AUDIT, bindings, groups),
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

    def _after_reset(
        self, pipeline: ge.ComputePipeline, bindings: _Bindings, groups: tuple[int, int]
    ) -> ge.ComputePass:
        reset = ge.Dispatch(_RESET, {3: self.tally}, 1)
        return ge.ComputePass([reset, ge.Dispatch(pipeline, bindings, groups)])

    def _bindings(self, job: Job, label: str = "") -> _Bindings:
        if job.length > self._words.count or job.room > self._words.count:
            raise ValueError(f"{job} does not fit buffers of {self._words.count} items")
        values = np.array([job.length, job.threshold, 0, 0], np.uint32)
        parameters = ge.Buffer(values, "UNIFORM | COPY_DST", label=label)
        output = ge.Slice(self.output, 0, 4 * job.room)
        return {0: parameters, 1: self.input, 2: output, 3: self.tally}

    def _guarded(self, job: Job) -> tuple[ge.Slice, int]:
        words = job.room + _GUARD_WORDS
        return ge.Slice(self.output, 0, 4 * words), -(-words // _WORDS_PER_AUDITOR)


@cache
def _pipeline(shader: ge.Shader, threads: int) -> ge.ComputePipeline:
    constants = {} if threads == THREADS else {"THREADS": threads}
    return ge.ComputePipeline(shader, "compact", constants=constants)
