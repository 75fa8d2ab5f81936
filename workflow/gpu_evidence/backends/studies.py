"""Measures a study: Python code that times the CPU, or a peer beside our own kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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
from ..timing.protocol import DEFAULT_ROUNDS, MOST_REPEATS, Pace, comparison_paces
from ..timing.samples import probes_name
from ..timing.sampling import calibrate, take_samples
from . import machine
from .assignment import Announce, Assignment
from .table import BACKENDS


@dataclass(frozen=True, kw_only=True)
class PlannedVariant(ge.ClockedVariant):
    """What `bench.gpu().timed` makes of a plan's variant."""

    most_repeats: int
    carried: str
    probe: Callable[[int, int, Pace], list[list[int]]]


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
        trace.note_packages(study_code(folder, BACKENDS[backend].study).packages, on_trust=True)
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
        rounds: int = DEFAULT_ROUNDS,
    ) -> None:
        clocked = {label: _clocked(variant) for label, variant in variants.items()}
        pace, short = comparison_paces(len(clocked), rounds, margin, case + name)
        if self._record.adapter.software and self._record.scale == "quick":
            pace = short
        planned = {label: v for label, v in clocked.items() if isinstance(v, PlannedVariant)}

        def save_outputs(label: str) -> None:
            for output, array in clocked[label].outputs().items():
                self.save(case, f"{name}/{label}/{output}", array)

        arms = _Arms(clocked, save_outputs)
        most = min((variant.most_repeats for variant in planned.values()), default=MOST_REPEATS)
        repeats = calibrate(arms, pace, 1, most, on_cpu=False)
        table, warmups = take_samples(arms, pace, repeats)
        self.save(case, name, table)
        arm_of = list(clocked).index
        if probes := [r for n, v in planned.items() for r in v.probe(arm_of(n), repeats, pace)]:
            self.save(case, probes_name(name), np.array(probes, np.uint64))
        by_the_wall = all(isinstance(variant, ge.HostVariant) for variant in variants.values())
        self._case(case).timed[name] = Timed(
            [TimedVariant(n, v.items, v.bytes, v.resets, v.unit) for n, v in clocked.items()],
            "wall" if by_the_wall else "host",
            margin,
            warmups,
            pace.blocks,
            {label: variant.carried for label, variant in planned.items() if variant.carried},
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

    return ge.ClockedVariant(
        batch, lambda: outputs, items=variant.items, bytes=variant.bytes, unit=variant.unit
    )


class _Arms:
    """The A/A control is the first variant itself, as Python code has no buffers to copy."""

    def __init__(
        self, variants: Mapping[str, ge.ClockedVariant], save_outputs: Callable[[str], None]
    ) -> None:
        self._labels, self._variants = list(variants), list(variants.values())
        self._save_outputs = save_outputs
        self.count = len(variants)
        self.legal: Sequence[int] = range(self.count)

    def sample(self, arm: int, repeats: int) -> list[int]:
        start = perf_counter_ns()
        took = self._variants[arm % self.count].batch(repeats)
        # A clock that ran backwards reads zero, which gives no verdict.
        return [0, perf_counter_ns() - start, 0, max(round(took), 0)]

    def move(self) -> None:
        for move in dict.fromkeys(variant.move for variant in self._variants):
            if move:
                move()

    def before_last(self, variant: int) -> None:
        """A variant's `outputs` sees to that."""

    def after_last(self, variant: int) -> None:
        self._save_outputs(self._labels[variant])
