"""Collects what judges yield."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .. import api as ge
from ..api.results import MissingResult
from ..errors import unknown
from ..evidence.summary import CheckResult, ControlResult, Remark, Summary
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import explain, running
from ..experiment.places import place_of
from ..redaction import without_local_paths, without_paths

Drawing = ge.Picture | ge.Plot


class Tally:
    def __init__(
        self, experiment: str, scale: ge.Scale, folder: ExperimentFolder | None = None
    ) -> None:
        self._folder = folder
        self.summary = Summary(experiment=experiment, verdict="fail", sources="", scale=scale)
        self.comparisons: list[ge.Comparison] = []
        self.drawings: list[Drawing] = []
        self.shaders: dict[str, bytes] = {}
        """Those of a recorded page, which are saved with the summary."""
        self.broken = False
        """Whether the measurement itself has failed a check."""

    def hear(self, judge: Callable[[], Iterable[ge.Finding | Remark]]) -> None:
        """A judge that trips over a bad record has found a failure, so that is data too."""
        with running(self._folder):
            self._hear(judge)

    def _hear(self, judge: Callable[[], Iterable[ge.Finding | Remark]]) -> None:
        try:
            with np.errstate(all="ignore"):
                findings = judge()
                if findings is None:
                    raise TypeError("a judge must yield its checks")
                for finding in findings:
                    self.add(finding)
        except (Exception, SystemExit) as error:
            # A readback that an earlier failure explains is no second failure.
            if isinstance(error, MissingResult) and self.broken:
                return
            reason = "every check has to be reached"
            detail = without_paths(explain(self._folder, error), error)
            self.add(absent("judge finished", [detail], reason))

    def add(self, finding: ge.Finding | Remark) -> None:
        summary, finding = self.summary, _without_paths_in_words(finding)
        match finding:
            case ge.Check():
                summary.checks.append(_check_result(finding, self._folder))
                self.drawings += [
                    replace(
                        p, name=f"{finding.name}-{p.name}", caption=f"{finding.name}: {p.caption}"
                    )
                    for p in finding.pictures
                ]
            case ge.Control():
                summary.controls.append(control_result(finding))
            case ge.Figure(name, value, meaning):
                if name in summary.figures:
                    raise ValueError(f"the figure {name!r} is yielded twice")
                summary.figures[name] = plain(value, without_local_paths)
                if meaning:
                    summary.meanings[name] = without_local_paths(meaning)
            case ge.Answer(text, comparisons):
                if not all(isinstance(each, ge.Comparison) for each in comparisons):
                    raise TypeError("an answer rests on a list of `run[case].comparison(name)`")
                summary.answer, summary.answer_rests_on = text, [each.name for each in comparisons]
            case Remark():
                summary.remarks.append(finding)
            case ge.Timing():
                summary.timings.append(finding)
            case ge.Picture() | ge.Plot():
                self.drawings.append(finding)
            case _:
                raise TypeError(f"a judge yields findings, not {type(finding).__name__}")

    def close(self) -> Summary:
        names = Counter(check.name for check in self.summary.checks)
        if twice := [name for name, count in names.items() if count > 1]:
            self.add(absent("names are unique", twice, "a name has to say which check failed"))
        self.summary.verdict = "fail" if self.summary.failures() else "pass"
        if self.summary.verdict == "fail":
            # A judge words its answer for results that are right.
            self.summary.answer, self.summary.answer_rests_on = "", []
        return self.summary


def absent(name: str, problems: list[str], reason: str) -> ge.Check:
    """A check that passes when there are no problems, and quotes the first few."""
    detail = "\n".join(problems[:3])
    if len(problems) > 3:
        detail += f"\nand {len(problems) - 3} more"
    return ge.Check(name, not problems, len(problems), 0, reason, detail=detail, counts="problems")


def _without_paths_in_words(finding: ge.Finding | Remark) -> ge.Finding | Remark:
    match finding:
        case ge.Check(name=name, reason=str(reason)):
            name, reason = map(without_local_paths, (name, reason))
            return replace(finding, name=name, reason=reason)
        case ge.Picture() | ge.Plot():
            return replace(finding, caption=without_local_paths(finding.caption))
        case ge.Answer(text):
            return replace(finding, text=without_local_paths(text))
    return finding


def _check_result(check: ge.Check, folder: ExperimentFolder | None) -> CheckResult:
    if not math.isfinite(check.limit):
        raise ValueError(f"the check {check.name!r} needs a finite limit")
    return CheckResult(
        check.name,
        bool(check.passed),
        plain(None if check.observed is None else float(check.observed)),
        check.relation,
        float(check.limit),
        check.reason,
        without_local_paths(check.detail),
        check.self_reported,
        check.counts,
        check.out_of,
        place_of(*check.origin, folder.path.parent) if folder and not check.passed else "",
    )


def control_result(control: ge.Control) -> ControlResult:
    checks = list(control.checks)
    names = {check.name for check in checks}
    if strange := sorted({*control.rejected_by, *control.passes} - names):
        raise ValueError(f"control {control.name!r}: {unknown('check', strange[0], names)}")
    rejecting = {check.name: check.detail for check in checks if not check.passed}
    problems = [] if control.rejected_by else ["it names no check to reject it"]
    problems += [
        f"{name} did not reject it" for name in control.rejected_by if name not in rejecting
    ]
    problems += [
        f"{name} should pass: {rejecting[name]}" for name in control.passes if name in rejecting
    ]
    problems += [
        f"{check.name} compared nothing: {check.detail}"
        for check in checks
        if check.vacuous and check.name in control.rejected_by
    ]
    problems += [f"signature {c.name}: {c.detail}" for c in control.signature if not c.passed]
    detail = "; ".join(problems) or rejecting[control.rejected_by[0]]
    return ControlResult(
        control.name,
        not problems,
        without_local_paths(control.bug),
        list(rejecting),
        without_local_paths(detail),
    )


def plain(value: object, of_text: Callable[[str], str] = str) -> Any:
    """As strict JSON has it: lists for arrays, and null for what is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist(), of_text)
    if isinstance(value, Mapping):
        return {of_text(str(key)): plain(item, of_text) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, of_text) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str):
        return of_text(value)
    if value is None or isinstance(value, int):
        return value
    raise TypeError(f"a figure cannot hold a {type(value).__name__}")
