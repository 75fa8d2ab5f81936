"""Checks an evidence folder: its hashes, then each summary against a fresh judgement."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from ..errors import SetupError
from ..pipeline.code_hashes import code_hash
from ..experiment.folder import ExperimentFolder
from ..report.verdicts import failure_lines
from .stored import Stored, stored_in
from .hashes import damage
from .layout import REPORT, read_index, reference_unit
from .summary import Summary
from .tolerance import disagreements


@dataclass
class Outcome:
    problems: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    judged: int = 0
    files: int = 0


def verify(evidence: Path, found: Mapping[str, ExperimentFolder] | None) -> Outcome:
    """Without `found`, only the hashes. No code in the evidence is ever run."""
    sums = read_index(evidence)
    damaged = [f"{name}: {state}" for name, state in damage(evidence, sums).items()]
    total = Outcome(damaged, files=len(sums))
    if damaged or found is None:
        return total
    stored = stored_in(evidence, sums)
    groups: dict[str, list[Stored]] = {}
    for item in stored:
        groups.setdefault(item.experiment, []).append(item)
    # Imported before the fork, so that it is paid for once.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..judge import saved  # noqa: F401

    with ProcessPoolExecutor(min(len(groups) + 1, os.cpu_count() or 1)) as pool:
        jobs = [pool.submit(_verify_experiment, items, found.get(n)) for n, items in groups.items()]
        jobs.append(pool.submit(_verify_report, evidence, stored))
        for outcome in (job.result() for job in jobs):
            total.problems += outcome.problems
            total.unjudged += outcome.unjudged
            total.outdated += outcome.outdated
            total.judged += outcome.judged
    return total


def _verify_experiment(stored: list[Stored], folder: ExperimentFolder | None) -> Outcome:
    outcome, references = Outcome(), dict[str, Summary]()
    for item in stored:
        try:
            problems = list(_verify_unit(item, folder, references, outcome))
        except (SetupError, FileNotFoundError) as error:
            problems = [str(error)]
        outcome.problems += [f"{item.unit}: {problem}" for problem in problems]
    return outcome


def _verify_unit(
    item: Stored, folder: ExperimentFolder | None, references: dict[str, Summary], outcome: Outcome
) -> Iterator[str]:
    from ..judge.saved import judge_reference, judge_run

    summary = item.summary
    base = Stored(item.root, reference_unit(item.experiment, summary.scale))
    if item.is_run and (item.record.target, item.record.sources) != (item.target, summary.sources):
        yield f"the record was made on {item.record.target}, or from other sources than its summary"
    yield from (f"fails {line}" for line in failure_lines(summary)[:3])
    outdated = summary.verdict == "outdated"
    paired = summary.sources == base.summary.sources
    if outdated == (paired and base.summary.verdict != "outdated"):
        yield f"is marked {summary.verdict}, which does not fit the sources of its reference"
    if not (folder and paired and folder.sources == summary.sources):
        (outcome.outdated if outdated else outcome.unjudged).append(item.unit)
        return
    arrays = base.folder / "arrays.npz"
    if not item.is_run:
        fresh = references[item.unit] = judge_reference(folder, summary.scale, arrays)
    elif base.unit in references:
        fresh = judge_run(folder, arrays, references[base.unit], item.folder)
    else:
        raise SetupError("its reference could not be judged")
    outcome.judged += 1
    # With these very sources at hand, the word "outdated" cannot hide a failure.
    yield from (failure_lines(fresh) if outdated else list(_compare(summary, fresh)))[:3]


def _compare(stored: Summary, fresh: Summary) -> Iterator[str]:
    a, b = _findings(stored), _findings(fresh)
    # Another release of the judge may have other checks; those that both have must agree.
    if stored.inputs.get("judge") != fresh.inputs["judge"]:
        for part in ("checks", "controls", "figures", "timings"):
            common = a[part].keys() & b[part].keys()
            a[part], b[part] = ({name: side[part][name] for name in common} for side in (a, b))
    for part in a:
        yield from disagreements(a[part], b[part], part)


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
        "inputs": {name: sha for name, sha in summary.inputs.items() if name != "judge"},
    }


def _verify_report(evidence: Path, stored: list[Stored]) -> Outcome:
    """Another release's report cannot be drawn again here."""
    from ..report.html import render_report

    report = (evidence / REPORT).read_bytes()
    try:
        true = code_hash("report").encode() not in report or report == render_report(stored)
    except (SetupError, FileNotFoundError):
        true = False
    return Outcome([] if true else [f"{REPORT}: does not show what the summaries say"])
