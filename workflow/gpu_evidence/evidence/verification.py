"""Checks each summary of an evidence folder against a fresh judgement."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from ..report.stamp import starts_with, version
from ..report.verdicts import failure_lines
from .building import reference_today
from .currency import standing
from .documents import read_json
from .identity import Identity, StoredReference
from .judging import judge_stored_reference, judge_stored_run
from .layout import IDENTITY, REPORT, SOURCES, is_report, page_unit, reference_unit
from .source_lists import source_list, unlike_the_originals
from .stored import Stored, stored_in, without_current_run
from .summary import Summary
from .tolerance import disagreements

_EARLIER_METHOD = (
    "its timings were judged by an earlier method, so their verdicts, its figures and its answer "
    "were not compared. A run judges them again."
)


@dataclass
class Outcome:
    problems: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    judged: int = 0

    def add(self, other: "Outcome") -> None:
        for part in fields(self):
            setattr(self, part.name, getattr(self, part.name) + getattr(other, part.name))


def judge_again(
    evidence: Path, sums: Mapping[str, str], found: Mapping[str, ExperimentFolder], deadline: float
) -> Outcome:
    """`sums` are the folder's hashes. No code in the evidence is ever run."""
    stored, total = stored_in(evidence, sums), Outcome()
    groups: dict[str, list[Stored]] = {}
    for item in stored:
        groups.setdefault(item.experiment, []).append(item)
    with ProcessPoolExecutor(min(len(groups) + 1, os.cpu_count() or 1)) as pool:
        # Drawing the whole report is among the longest jobs, so it starts first.
        report = pool.submit(_verify_report, evidence, sums)
        jobs = [
            pool.submit(_verify_experiment, items, found.get(name), deadline)
            for name, items in groups.items()
        ]
        total.add(_verify_sources(evidence, sums, found))
        try:
            for job in (*jobs, report):
                total.add(job.result())
        except BrokenProcessPool:
            raise SetupError("a judge did not finish, so nothing is verified") from None
    return total


def _verify_experiment(
    stored: list[Stored], folder: ExperimentFolder | None, deadline: float
) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        verifier = _Verifier(folder, Path(scratch), deadline)
        outcome = verifier.outcome
        for item in stored:
            try:
                problems = list(verifier.problems(item))
            except (SetupError, FileNotFoundError) as error:
                problems = [str(error)]
            outcome.problems += [f"{item.unit}: {problem}" for problem in problems]
    if not outcome.problems:
        lacking = without_current_run(stored)
        outcome.problems += [f"{name}: no run is current. Run it again." for name in lacking]
    return outcome


class _Verifier:
    """For one experiment. A reference comes before its runs."""

    def __init__(self, folder: ExperimentFolder | None, scratch: Path, deadline: float) -> None:
        self._folder, self._scratch, self._deadline = folder, scratch, deadline
        self._judged: dict[str, tuple[StoredReference, Summary]] = {}
        self.outcome = Outcome()

    def problems(self, item: Stored) -> Iterator[str]:
        summary = item.summary
        outdated = summary.verdict == "outdated"
        if item.is_run and item.record.target != item.target:
            yield f"the record was made on {item.record.target}"
        yield from (f"fails {line}" for line in failure_lines(summary)[:3])
        fresh = self._judge_run(item) if item.is_run else self._judge_reference(item)
        if not fresh and outdated:
            self.outcome.outdated.append(item.unit)
            if failed := ", ".join(summary.failed_before[:3]):
                self.outcome.notes.append(f"{item.unit} failed before it was outdated: {failed}")
        elif not fresh:
            self.outcome.unjudged.append(item.unit)
        elif outdated:
            # With these very sources at hand, the word "outdated" cannot hide a failure.
            yield "is marked outdated, but is current for these sources. Run again."
            yield from failure_lines(fresh)[:3]
        else:
            self.outcome.judged += 1
            if _has_format_1_timings(summary):
                self.outcome.notes.append(f"{item.unit}: {_EARLIER_METHOD}")
            yield from list(_compare(summary, fresh))[:3]

    def _judge_reference(self, item: Stored) -> Summary | None:
        if not (folder := self._folder) or not (today := self._today(folder, item)):
            return None
        fresh, _ = judge_stored_reference(folder, item.summary.scale, today, None, self._deadline)
        self._judged[item.unit] = today, fresh
        return fresh

    def _today(self, folder: ExperimentFolder, item: Stored) -> StoredReference | None:
        scale = item.summary.scale
        stored = StoredReference.at(item.folder, item.root / page_unit(item.experiment, scale))
        if not stored:
            raise SetupError("its files are incomplete, or do not belong together")
        (output := self._scratch / scale).mkdir()
        try:
            return reference_today(folder, scale, stored, output, self._deadline)
        except SetupError as error:
            self.outcome.notes.append(f"{folder.name} could not be built: {error}")
            return None

    def _judge_run(self, item: Stored) -> Summary | None:
        base = self._judged.get(reference_unit(item.experiment, item.summary.scale))
        files = {file.name: file for file in item.folder.iterdir()}
        if not self._folder or not base or not (current := standing(self._folder, base[0], files)):
            return None
        return judge_stored_run(self._folder, current, base[1], files, None, self._deadline)[0]


def _compare(stored: Summary, fresh: Summary) -> Iterator[str]:
    a, b = _findings(stored), _findings(fresh)
    hint = ""
    # Another judge, or another release, may have other checks; those that both have must agree.
    if stored.inputs.get("judge") != fresh.inputs["judge"]:
        hint = " (the judge has changed since; a run publishes what it finds now)"
        for part in ("checks", "controls", "figures", "timings"):
            common = a[part].keys() & b[part].keys()
            a[part], b[part] = ({name: side[part][name] for name in common} for side in (a, b))
    if _has_format_1_timings(stored):
        yield from _ratios_outside_todays_interval(stored, fresh)
        # Any of these may follow from a timing's interval.
        for part in ("timings", "figures", "answer"):
            del a[part]
    for part in a:
        yield from (line + hint for line in disagreements(a[part], b[part], part))


def _has_format_1_timings(summary: Summary) -> bool:
    """Their intervals were taken over single rounds, and they have no sentence."""
    return any(not timing.sentence for timing in summary.timings)


def _ratios_outside_todays_interval(stored: Summary, fresh: Summary) -> Iterator[str]:
    today = {timing.name: timing for timing in fresh.timings}
    for timing in stored.timings:
        now = today.get(timing.name)
        if (
            timing.ratio
            and now
            and now.low
            and now.high
            and not now.low <= timing.ratio <= now.high
        ):
            yield f"timings/{timing.name}/ratio is stored as {timing.ratio}, but {now.sentence}"


def _findings(summary: Summary) -> dict[str, Any]:
    """Without the details, which quote floats to their last bit."""
    return {
        "verdict": summary.verdict,
        "checks": {
            c.name: [c.passed, c.observed, c.limit, c.self_reported] for c in summary.checks
        },
        "controls": {
            control.name: [control.caught, control.rejected_by] for control in summary.controls
        },
        "figures": summary.figures,
        "timings": {timing.name: to_builtins(timing) for timing in summary.timings},
        "answer": summary.answer,
        "inputs": {name: summary.inputs.get(name) for name in ("record", "reference", "failed")},
    }


def _verify_sources(
    evidence: Path, sums: Mapping[str, str], found: Mapping[str, ExperimentFolder]
) -> Outcome:
    outcome = Outcome()
    for name, folder in found.items():
        identities = (f"{reference_unit(name, scale)}/{IDENTITY}" for scale in ("quick", "full"))
        made_from = {
            read_json(evidence / file, Identity).files for file in identities if file in sums
        }
        if made_from and folder.everything in made_from:
            for file in unlike_the_originals(source_list(evidence, sums, name), folder):
                outcome.problems.append(f"{SOURCES}/{file}: is not the file that ran")
    return outcome


def _verify_report(evidence: Path, sums: Mapping[str, str]) -> Outcome:
    from ..report.site import report_files

    if not starts_with(evidence / REPORT, version()):
        return Outcome(
            notes=[f"{REPORT} was not checked: another version of gpu-evidence drew it."]
        )
    shown = {name: sha256 for name, sha256 in sums.items() if is_report(name)}
    try:
        pages = report_files(evidence, {n: sha for n, sha in sums.items() if n not in shown})
        true = {page.name: hashlib.sha256(page.render()).hexdigest() for page in pages}
    except (SetupError, FileNotFoundError):
        true = {}
    false = sorted({name for name, _ in shown.items() ^ true.items()})
    return Outcome([f"{name}: does not show what the summaries say" for name in false[:3]])
