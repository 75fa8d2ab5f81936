"""Turns what the strict backend saw into checks and remarks.

A race or an access out of bounds fails the run, as one check for each line of code. Everything
else is only said: what was not checked, what was never written, and what may explain a failure.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from .. import api as ge
from ..evidence.record import FAULTS, Hazard
from ..evidence.summary import Remark, Summary
from .tally import absent

_REASON = "WGSL does not define the result, so another GPU may give a different one"
_IF_ONLY_HERE = "If this check fails without strict too, look for an ordinary bug first. Otherwise:"


def hazard_findings(
    run: ge.Run, accepted: Sequence[ge.Accept], *, whole: bool
) -> Iterator[ge.Check | Remark]:
    """Without `whole`, some cases were not played, and an acceptance may be for one of those."""
    if size := run.record.subgroup_size:
        yield Remark("subgroup size", f"{size}; no other size was tried")
    if not run.record.made_by.finds_hazards:
        return
    hazards, accepted = _hazards(run), [each for each in accepted if each.kind in FAULTS]
    by_line: dict[str, list[Hazard]] = defaultdict(list)
    for hazard in hazards:
        if reason := next((each.reason for each in accepted if _is_for(each, hazard)), ""):
            yield Remark("accepted", f"{_stated([hazard])} The reason: {reason}", hazard.place)
        elif hazard.kind in FAULTS:
            by_line[hazard.place].append(hazard)
        elif hazard.kind == "unchecked":
            yield Remark("not checked", hazard.message, hazard.place)
    for place, found in by_line.items():
        detail = f"{_stated(found)}\n{_cures(found)}"
        yield ge.Check(place, False, len(found), 0, _REASON, detail=detail, counts="hazards")
    if not by_line:
        yield absent("no hazards", [], _REASON)
    if accepted and whole and not any(c.errors or c.unsupported for c in run.record.cases):
        yield _acceptances_match(accepted, hazards)
    yield from _never_written(run)


def with_hazard_controls(findings: ge.Findings, run: ge.Run) -> Iterator[ge.Finding | Remark]:
    """A control may name `race` or `bounds` as it names a check, which only strict can decide."""
    for finding in findings:
        if not isinstance(finding, ge.Control):
            yield finding
            continue
        checks = list(finding.checks)
        named = {*finding.rejected_by, *finding.passes} - {check.name for check in checks}
        kinds = [kind for kind in FAULTS if kind in named]
        if run.record.made_by.finds_hazards:
            checks += [_control_check(run, finding.name, kind) for kind in kinds]
            yield dataclasses.replace(finding, checks=checks)
            continue
        rejected_by = [name for name in finding.rejected_by if name not in kinds]
        passes = [name for name in finding.passes if name not in kinds]
        if rejected_by or not finding.rejected_by:
            yield dataclasses.replace(
                finding, checks=checks, rejected_by=rejected_by, passes=passes
            )
        else:
            yield Remark("left to strict", "only a hazard rejects this control", finding.name)


def name_suspects(summary: Summary, run: ge.Run) -> None:
    """Adds the built-ins that strict made worse to the first failure that they may explain."""
    hazards = _hazards(run)
    wild, inexact = ([h for h in hazards if h.kind == kind] for kind in ("domain", "accuracy"))
    suspects = wild + [each for each in inexact if each.place not in {h.place for h in wild}]
    if not suspects or any(case.errors for case in run.record.cases):
        return
    for index, check in enumerate(summary.checks):
        if not check.passed and check.reason != _REASON:
            lines = [f"{h.place}: a possible cause: {h.message}. {h.cure}" for h in suspects]
            advice = absent("", lines, "").detail
            summary.checks[index] = replace(
                check, detail=f"{check.detail}\n{_IF_ONLY_HERE}\n{advice}"
            )
            return


def _hazards(run: ge.Run) -> list[Hazard]:
    """Each once, however many cases met it. A control is wrong on purpose, and does not count."""
    distinct: dict[tuple[str, ...], Hazard] = {}
    for case in run.record.cases:
        for hazard in [] if case.control else case.hazards:
            distinct.setdefault(hazard.identity, hazard)
    return sorted(distinct.values(), key=_position)


def _position(hazard: Hazard) -> tuple[str, int, str]:
    file, _, line = hazard.place.rpartition(":")
    return file, len(line), line


def _stated(hazards: Iterable[Hazard]) -> str:
    return "\n".join(f"{FAULTS[hazard.kind]}: {hazard.message}." for hazard in hazards)


def _cures(hazards: Iterable[Hazard]) -> str:
    return " ".join(dict.fromkeys(hazard.cure for hazard in hazards))


def _is_for(acceptance: ge.Accept, hazard: Hazard) -> bool:
    """The folder before the file's name may be left out."""
    return acceptance.kind == hazard.kind and f"/{hazard.place}".endswith(f"/{acceptance.place}")


def _acceptances_match(accepted: Sequence[ge.Accept], hazards: list[Hazard]) -> ge.Check:
    stale = [
        f"no {each.kind} hazard was found at {each.place}: remove the acceptance, or move it"
        for each in accepted
        if not any(_is_for(each, hazard) for hazard in hazards)
    ]
    return absent("acceptances match", stale, "an old acceptance could hide a new fault")


def _control_check(run: ge.Run, name: str, kind: str) -> ge.Check:
    cases = [case for case in run.record.cases if case.name == name]
    if not cases:
        raise ValueError(f"the control {name!r} is rejected by a hazard, so it needs a case's name")
    if cases[0].unwatched:
        raise ValueError(
            f"the control {name!r} is rejected by {kind!r}, so its `Bug` has to name that too"
        )
    found = [f"{h.place}: {_stated([h])}" for h in cases[0].hazards if h.kind == kind]
    return absent(kind, found, _REASON)


def _never_written(run: ge.Run) -> Iterator[Remark]:
    for case in run.record.cases:
        for name, count in {} if case.control else case.never_written.items():
            if (readback := f"{case.name}/{name}") in run.arrays:
                text = f"{count} of {run.arrays[readback].size} values were never written"
                yield Remark("unwritten", text, readback)
