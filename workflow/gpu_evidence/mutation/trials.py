"""Runs a mutant through the checks, and says what became of it."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum
from typing import Self

import numpy as np
from msgspec import structs

from .. import api as ge
from ..backends.assignment import Assignment
from ..backends.supervisor import Worker, WorkerLost
from ..errors import SetupError
from ..evidence.summary import Summary
from ..experiment.build import Build
from ..experiment.loader import running
from ..experiment.reference import read_only
from ..judge.summarise import check_stream, judge_reference, judge_run
from ..pipeline.settings import Settings
from ..program.edits import only_cases, without_times
from ..program.schema import Program
from ..report.verdicts import failure_lines
from .mutants import Mutant
from .outputs import differs, outputs_of

_RUNS = 3
"""Of the original, and of a mutant that seems to change an output."""
_PLAYED_ALONE = 3
# A mutant has to be compiled, while the original may have come from the driver's cache.
_TIMES_SLOWER, _SPARE_SECONDS = 5, 8


class Fate(Enum):
    MISSED = "changed the output and passed"
    CAUGHT = "changed the output and failed a check"
    HAZARD = "changed nothing here, but failed on another backend"
    SAME = "changed nothing"
    LOST = "ran too long or crashed"
    INVALID = "refused by WebGPU"


@dataclass(frozen=True)
class Outcome:
    mutant: Mutant
    fate: Fate
    why: list[str]
    """The check that failed, or the readbacks that changed."""


class Workers(ExitStack):
    """A process for each backend. Each thread that tries mutants has its own."""

    def __init__(self, backends: Sequence[str]) -> None:
        super().__init__()
        self.of = {name: self.enter_context(Worker(name)) for name in backends}

    def play(self, backend: str, program: Program, settings: Settings) -> ge.Run:
        record, arrays = self.of[backend].measure(Assignment(backend, settings, program))
        return ge.Run(record, read_only(arrays))


class Original:
    """The unchanged experiment's runs. Those of the first backend show what a mutant changed."""

    def __init__(self, built: Build, settings: Settings, workers: Workers) -> None:
        assert built.program
        self.built, self.program = built, without_times(built.program)
        self._base = judge_reference(built.experiment, built.reference).summary
        self.checks = check_stream(built.experiment, built.reference)
        self.first, *self.others = workers.of
        self.runs: dict[str, ge.Run] = {}
        self.settings: dict[str, Settings] = {}
        for backend in workers.of:
            began = time.monotonic()
            run = self.runs[backend] = workers.play(backend, self.program, settings)
            deadline = _TIMES_SLOWER * (time.monotonic() - began) + _SPARE_SECONDS
            self.settings[backend] = structs.replace(settings, deadline=deadline)
            if failures := failure_lines(self.judged(run)):
                raise SetupError(
                    f"{built.experiment.name} has to pass before it is mutated, but on "
                    f"{run.record.target} it fails: {failures[0]}"
                )
        self.repeats = [self.runs[self.first]]
        while len(self.repeats) < _RUNS:
            self.repeats.append(workers.play(self.first, self.program, settings))

    @property
    def unsteady(self) -> list[str]:
        """The readbacks that differ from run to run in more than their order."""
        runs = self.repeats
        controls = tuple(f"{case.name}/" for case in self.program.cases if case.control)
        sound = (key for key in outputs_of(runs[0]) if not key.startswith(controls))
        return [key for key in sound if differs(key, runs, runs) is None]

    def judged(self, run: ge.Run) -> Summary:
        experiment, reference = self.built.experiment, self.built.reference
        return judge_run(experiment, reference, self._base, run, timed=False, spoil=False).summary


class _Ended(BaseException):
    """Leaves a judge whose next case could not be played. No `except Exception` there stops it."""

    def __init__(self, fate: Fate, why: str) -> None:
        self.fate, self.why = fate, [why.strip().partition("\n")[0]]


class _MutatedRun(ge.Run):
    """The original run, in which a mutant's cases are played anew once the judge asks for them.

    Most mutants fail on one of the first, so those are played alone, and then the others together.
    """

    def __init__(
        self, original: ge.Run, cases: Collection[str], play: Callable[[set[str]], ge.Run]
    ) -> None:
        self._arrays = dict(original.arrays)
        super().__init__(structs.replace(original.record), self._arrays)
        self._waiting, self._play, self._plays = set(cases), play, 0

    def __getitem__(self, name: str) -> ge.CaseResult:
        if name in self._waiting:
            self._take({name} if self._plays < _PLAYED_ALONE else self._waiting)
        return super().__getitem__(name)

    def completed(self) -> Self:
        if self._waiting:
            self._take(self._waiting)
        return self

    def _take(self, names: set[str]) -> None:
        try:
            played = self._play(names)
        except WorkerLost as loss:
            raise _Ended(Fate.LOST, str(loss)) from None
        if errors := [error for case in played.record.cases for error in case.errors]:
            raise _Ended(Fate.INVALID, errors[0].message)
        self._arrays |= played.arrays
        self._cases |= {case.name: case for case in played.record.cases}
        self.record.cases = list(self._cases.values())
        self._waiting, self._plays = self._waiting - names, self._plays + 1


class Trial:
    """Controls keep their original readbacks, so only a check on a sound case catches a mutant."""

    def __init__(self, mutant: Mutant, original: Original, workers: Workers) -> None:
        self._mutant, self._original, self._workers = mutant, original, workers
        self._program = mutant.planted_in(original.program)

    def outcome(self) -> Outcome:
        try:
            return Outcome(self._mutant, *self._fate())
        except _Ended as ended:
            return Outcome(self._mutant, ended.fate, ended.why)

    def _fate(self) -> tuple[Fate, list[str]]:
        run = self._run(self._original.first)
        if failure := self._first_failure(run):
            return Fate.CAUGHT, [failure]
        changed = self._changed(run)
        for backend in self._original.others:
            if failure := self._first_failure(self._run(backend).completed()):
                return Fate.CAUGHT if changed else Fate.HAZARD, [f"{backend}: {failure}"]
        return Fate.MISSED if changed else Fate.SAME, changed

    def _play(self, backend: str, program: Program, cases: Collection[str]) -> ge.Run:
        settings = self._original.settings[backend]
        return self._workers.play(backend, only_cases(program, cases), settings)

    def _run(self, backend: str) -> _MutatedRun:
        return _MutatedRun(
            self._original.runs[backend],
            self._mutant.cases,
            lambda cases: self._play(backend, self._program, cases),
        )

    def _first_failure(self, run: _MutatedRun) -> str:
        built = self._original.built
        with running(built.experiment.folder), np.errstate(all="ignore"):
            try:
                for check in self._original.checks(run, controls=False):
                    if not check.passed:
                        return check.name
            except Exception:
                return "judge finished"
        checks = self._original.judged(run.completed()).checks
        return next((check.name for check in checks if not check.passed), "")

    def _changed(self, run: ge.Run) -> list[str]:
        """A difference may be chance, so both sides are played again before it counts."""
        original, cases = self._original, self._mutant.cases
        suspects = [key for key in outputs_of(run) if differs(key, original.repeats, [run])]
        sound, mutated = list(original.repeats), [run]
        while suspects and len(mutated) < _RUNS:
            try:
                mutated.append(self._play(original.first, self._program, cases))
                sound.append(self._play(original.first, original.program, cases))
            except WorkerLost as loss:
                raise _Ended(Fate.LOST, str(loss)) from None
            suspects = [key for key in suspects if differs(key, sound, mutated)]
        return suspects
