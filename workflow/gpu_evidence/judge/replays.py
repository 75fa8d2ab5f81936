"""Judges the replay of an existing page, which has read again only what came from the GPU."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from .. import api as ge
from ..evidence.record import BROWSER_CAPTURES, SHADERS, WALKTHROUGH_CASE
from ..evidence.summary import NOT_REPLAYED, Remark, Summary
from ..experiment.loader import LoadedExperiment
from ..experiment.places import quoted_line
from .agreement import agreement_findings
from .hazards import hazard_findings, name_suspects
from .sensitivity import sensitivity_findings
from .soundness import finite_check
from .stream import checks_of
from .tally import Tally, absent

Judge = Callable[[ge.Run], ge.Findings]

_MOST_NAMES = 8


class _Lending(Mapping[str, ge.Array]):
    """A replay's arrays, and on request the browser's other captures, so that a judge gets on."""

    def __init__(self, own: Mapping[str, ge.Array], others: Mapping[str, ge.Array]) -> None:
        self._own, self._others = own, others
        self.lent: list[str] = []
        self.has_given_its_own = False

    def __contains__(self, key: object) -> bool:
        return key in self._own or key in self._others

    def __getitem__(self, key: str) -> ge.Array:
        if key in self._own:
            self.has_given_its_own = True
            return self._own[key]
        array = self._others[key]
        self.lent.append(key.partition("/")[2])
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self._own)

    def __len__(self) -> int:
        return len(self._own)


def judge_replay(
    experiment: LoadedExperiment, reference: ge.Reference, base: Summary, saved: ge.Run
) -> Tally:
    record, tally = saved.record, Tally(experiment.name, reference.scale, experiment.folder)
    assert record.replay
    summary, finds_hazards = tally.summary, record.made_by.finds_hazards
    ours, theirs = (_under(prefix, saved) for prefix in (WALKTHROUGH_CASE, BROWSER_CAPTURES))
    tally.shaders = {
        f"{SHADERS}/{name}": code.tobytes() for name, code in _under(SHADERS, saved).items()
    }
    asked_for = {name for case in record.cases for name in case.read_from_gpu}
    run = ge.Run(record, _as_arrays({name: ours[name] for name in ours if name in asked_for}))
    obstacle, accepted = record.replay.obstacle, experiment.definition.accepted
    if finds_hazards and not tally.shaders:
        obstacle = obstacle or "the page made no shader"
    if obstacle:
        faults = hazard_findings(run, accepted, whole=False)
        tally.hear(lambda: (f for f in faults if isinstance(f, ge.Check) and not f.passed))
        return _closed(tally, obstacle)

    tally.add(absent("reference holds", base.failures(), "a run is only as right as its reference"))
    tally.add(finite_check(run))
    for name in record.replay.comparisons:
        tally.add(Remark("not checked", "the timed variants are not recorded", name))
    general = len(summary.checks)
    others = _as_arrays({name: array for name, array in theirs.items() if name not in ours})
    judge = partial(_own_findings, partial(experiment.definition.judge, reference), others)
    if run.arrays:
        tally.hear(lambda: judge(run))
    else:
        text = "the judge's checks, since no canvas, texture or buffer is captured from the GPU"
        tally.add(Remark("not checked", text))
    judged = len(summary.checks) > general
    if finds_hazards:
        name_suspects(summary, run)
        tally.hear(lambda: hazard_findings(run, accepted, whole=True))
    else:
        tally.hear(lambda: agreement_findings(record, ours, theirs, accepted))
    if finds_hazards and judged and not summary.failures():

        def stream(spoiled: ge.Run) -> Iterator[ge.Check]:
            return checks_of(partial(judge, spoiled), [], controls=True)  # type: ignore[arg-type]

        tally.hear(lambda: sensitivity_findings(stream, run, summary.remarks))
    if len(summary.checks) == general:
        return _closed(tally, "wgpu took every call, but no result of it could be checked")
    return _closed(tally, "")


def _closed(tally: Tally, obstacle: str) -> Tally:
    summary = tally.close()
    summary.timings = []
    summary.checks = [
        replace(check, detail=_with_its_line(check.name, check.detail, tally.shaders))
        for check in summary.checks
    ]
    if obstacle:
        summary.remarks.insert(0, Remark(NOT_REPLAYED, obstacle))
    if obstacle and summary.verdict == "pass":
        summary.verdict, summary.checks, summary.answer = "skipped", [], ""
    return tally


def _with_its_line(place: str, detail: str, shaders: Mapping[str, bytes]) -> str:
    """The page may have put the shader together itself, and `check` saves no file to look into."""
    file, _, number = place.rpartition(":")
    if file not in shaders or not number.isdecimal():
        return detail
    line = quoted_line(shaders[file], int(number))
    return f"{detail}\nThe line: {line}" if line else detail


def _own_findings(
    judge: Judge, others: Mapping[str, ge.Array], run: ge.Run
) -> Iterator[ge.Finding | Remark]:
    """Once the judge has read another capture, only a failure that may be ours still counts."""
    arrays = _Lending(run.arrays, others)
    lending, left_out = ge.Run(run.record, arrays), list[str]()
    lending.consulted = run.consulted
    try:
        for finding in judge(lending):
            if not arrays.lent:
                yield finding
            elif isinstance(finding, ge.Check) and not finding.passed and arrays.has_given_its_own:
                yield dataclasses.replace(finding, self_reported=True)
            elif isinstance(finding, ge.Check | ge.Control):
                left_out.append(finding.name)
    except Exception:
        # It may now be asking for anything else that only a browser's run has.
        if not arrays.lent:
            raise
        left_out.append("the rest of the judge")
    if left_out:
        names = ", ".join(left_out[:_MOST_NAMES])
        if len(left_out) > _MOST_NAMES:
            names += f" and {len(left_out) - _MOST_NAMES} more"
        cause = f"the judge has by then read {arrays.lent[0]!r}, which only Chrome can capture"
        yield Remark("not checked", f"{names}: {cause}")


def _under(prefix: str, run: ge.Run) -> dict[str, ge.Array]:
    keys = (key for key in run.arrays if key.startswith(f"{prefix}/"))
    return {key.removeprefix(f"{prefix}/"): run.arrays[key] for key in sorted(keys)}


def _as_arrays(captures: Mapping[str, ge.Array]) -> dict[str, ge.Array]:
    return {f"{WALKTHROUGH_CASE}/{name}": array for name, array in captures.items()}
