"""Judges a run that played only some cases, although the judge was written for all of them.

The judge runs twice, with different stand-ins for the readbacks that are missing. A finding that
comes out the same both times does not rest on them.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from .. import api as ge
from ..evidence.arrays import Arrays
from ..evidence.record import CaseRecord
from ..experiment.loader import LoadedExperiment, running
from ..program import schema
from .summarise import judge_of


@dataclass(frozen=True)
class _Heard:
    finding: ge.Check | ge.Control
    cases: set[str]
    """Those that the judge has just read; if it read none, all that it has read so far."""

    @property
    def parts(self) -> list[ge.Check]:
        found = self.finding
        return [found] if isinstance(found, ge.Check) else [*found.checks, *found.signature]

    @property
    def result(self) -> object:
        return [self.finding.name, *((c.passed, c.observed, c.detail) for c in self.parts)]


def findings_without_the_rest(
    experiment: LoadedExperiment, reference: ge.Reference, program: schema.Program, run: ge.Run
) -> list[ge.Finding] | None:
    """The checks and controls on the cases in `run`. None if it takes the other cases to tell."""
    played = {case.name for case in run.record.cases}
    try:
        first, second = (
            _hear(experiment, reference, _with_stand_ins(program, run, seed)) for seed in (1, 2)
        )
    except Exception:
        return None
    results = [heard.result for heard in second]
    kept: list[ge.Finding] = []
    for heard in first:
        if heard.result not in results or _is_anothers(heard, played, program):
            continue
        failed = isinstance(heard.finding, ge.Check) and not heard.finding.passed
        if failed and not heard.cases <= played:
            return None
        kept.append(heard.finding)
    return kept


def findings_on(
    cases: Collection[str],
    experiment: LoadedExperiment,
    reference: ge.Reference,
    program: schema.Program,
    run: ge.Run,
) -> list[ge.Finding]:
    """From a run of every case, all but the findings that are plainly about other cases."""
    heard = _hear(experiment, reference, run)
    return [each.finding for each in heard if not _is_anothers(each, set(cases), program)]


def _is_anothers(heard: _Heard, ours: set[str], program: schema.Program) -> bool:
    name = heard.finding.name
    if isinstance(heard.finding, ge.Control) and any(c.name == name for c in program.cases):
        return name not in ours
    return bool(heard.cases) and not heard.cases & ours


def _hear(experiment: LoadedExperiment, reference: ge.Reference, run: ge.Run) -> list[_Heard]:
    heard, seen = [], 0
    with running(experiment.folder), np.errstate(all="ignore"):
        for finding in judge_of(experiment, run)(reference, run):
            if isinstance(finding, ge.Control):
                checks, signature = list(finding.checks), list(finding.signature)
                finding = replace(finding, checks=checks, signature=signature)
            if isinstance(finding, ge.Check | ge.Control):
                heard.append(_Heard(finding, set(run.cases_read[seen:] or run.cases_read)))
                seen = len(run.cases_read)
    return heard


def _with_stand_ins(program: schema.Program, run: ge.Run, seed: int) -> ge.Run:
    played = {case.name: case for case in run.record.cases}
    random, cases, arrays = np.random.default_rng(seed), [], Arrays(run.arrays)
    for case in program.cases:
        cases.append(played.get(case.name) or CaseRecord(case.name, case.control))
        for step in [] if case.name in played else schema.all_steps(case.steps):
            if isinstance(step, schema.Read):
                # Small and positive, as such numbers can be counts and indices too.
                values = seed + random.random(step.shape)
                arrays[f"{case.name}/{step.name}"] = values.astype(step.dtype)
            elif isinstance(step, schema.ExpectError | schema.Recover):
                cases[-1].events[step.name] = f"stand-in {seed}"
            elif isinstance(step, schema.Time):
                cases[-1].timed[step.name] = step.timed
                rows = [[arm, 1, seed, seed] for arm in step.pace.order]
                arrays[f"{case.name}/{step.name}"] = np.array(rows, np.uint64)
    return ge.Run(structs.replace(run.record, cases=cases), arrays)
