"""Measures a study: Python code that times the CPU, or a peer beside our own kernel."""

from collections.abc import Mapping, Sequence
from time import perf_counter_ns

import numpy as np
from numpy.typing import ArrayLike

from .. import api as ge
from ..api.host import Outputs
from ..evidence.arrays import NUMERIC_KINDS, Arrays
from ..evidence.record import Adapter, CaseRecord, Record, Timed, TimedVariant
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import explained, load
from ..experiment.reference import read_only
from ..experiment.slicing import study_code
from ..experiment.tracing import following
from ..pipeline.settings import Settings
from ..timing.protocol import comparison_paces
from ..timing.sampling import Sampler, take_samples
from . import machine
from .assignment import Announce, Assignment
from .table import BACKENDS


def measure(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    assert assignment.folder
    folder, settings = ExperimentFolder(assignment.folder), assignment.settings
    backend = assignment.backend
    record = Record(
        experiment=folder.name,
        sources="",
        scale=settings.scale,
        backend=backend,
        adapter=Adapter(machine.processor().partition("@")[0].strip(), software=False),
        cases=[],
    )
    bench = _Bench(folder, settings, record)
    with following(folder, existence=False) as trace, explained(folder):
        study = load(folder, BACKENDS[backend].study, "study", ge.Study)
        study.measure(ge.Reference(read_only(assignment.reference), settings.scale), bench)
        trace.note_packages(study_code(folder, BACKENDS[backend].study).packages)
    record.reads = list(trace.inputs)
    return record, bench.arrays


class _Bench:
    def __init__(self, folder: ExperimentFolder, settings: Settings, record: Record) -> None:
        self._folder, self._settings, self._record = folder, settings, record
        self.arrays: Arrays = {}

    def save(self, case: str, name: str, array: ArrayLike) -> None:
        key, copy = f"{self._case(case).name}/{name}", np.array(array)
        if key in self.arrays or copy.dtype.kind not in NUMERIC_KINDS:
            raise ValueError(f"{key!r} is saved twice, or does not hold numbers")
        self.arrays[key] = copy

    def compare(
        self,
        case: str,
        name: str,
        variants: Mapping[str, ge.HostVariant | ge.ClockedVariant],
        *,
        margin: float = 0.01,
        rounds: int = 60,
    ) -> None:
        clocked = {label: _clocked(variant) for label, variant in variants.items()}
        pace, short, warmups = comparison_paces(len(clocked), rounds, margin)
        declared = [TimedVariant(label, v.items, v.bytes, v.resets) for label, v in clocked.items()]
        timed = self._case(case).timed[name] = Timed(declared, "host", margin, warmups)

        def save_outputs(index: int) -> None:
            label = declared[index].name
            for output, array in clocked[label].outputs().items():
                self.save(case, f"{name}/{label}/{output}", array)

        if self._record.adapter.software and self._record.scale == "quick":
            pace = short
        samplers = [_sampler(variant) for variant in clocked.values()]
        self.save(
            case,
            name,
            take_samples(timed, samplers, pace, 1, batched=True, after_last=save_outputs),
        )

    def gpu(self, features: Sequence[str] = (), limits: Mapping[str, int] | None = None) -> ge.Gpu:
        # Importing wgpu is slow, and a CPU study has no use for it.
        from .native.adapters import choose_adapter
        from .native.study_gpu import StudyGpu

        settings = self._settings
        adapter = choose_adapter(settings.adapter, machine.find_browser(settings.browser))
        self._record.adapter = adapter.identity
        self.version("driver", adapter.driver)
        return StudyGpu(self._folder.path.parent, settings.scale, adapter, features, limits or {})

    def version(self, program: str, version: str) -> None:
        self._record.versions[program] = version

    def _case(self, name: str) -> CaseRecord:
        if name not in (case.name for case in self._record.cases):
            self._record.cases.append(CaseRecord(name))
        return next(case for case in self._record.cases if case.name == name)


def _clocked(variant: ge.HostVariant | ge.ClockedVariant) -> ge.ClockedVariant:
    if isinstance(variant, ge.ClockedVariant):
        return variant
    outputs: Outputs = {}

    def batch(repeats: int) -> float:
        nonlocal outputs
        start = perf_counter_ns()
        for _ in range(repeats):
            outputs = variant.work()
        return perf_counter_ns() - start

    return ge.ClockedVariant(batch, lambda: outputs, items=variant.items, bytes=variant.bytes)


def _sampler(variant: ge.ClockedVariant) -> Sampler:
    def sample(repeats: int) -> list[int]:
        start = perf_counter_ns()
        took = variant.batch(repeats)
        return [0, perf_counter_ns() - start, 0, round(took)]

    return sample
