"""The last job: publishes what this run built, and says whether all of it is green."""

from pathlib import Path

from msgspec.structs import replace

from ..evidence.admission import put_judgement, put_reference, put_run
from ..evidence.currency import Head
from ..evidence.documents import read_json
from ..evidence.draft import Draft, File, Files, editing
from ..evidence.hashes import read_sums
from ..evidence.identity import Identity, is_namesake, refuse_namesake, source_name
from ..evidence.layout import (
    IDENTITY,
    LARGEST_PUBLISHED_RECORDING,
    RECORD,
    RECORDING,
    REPORT,
    SUMMARY,
    experiment_of,
    reference_unit,
    run_unit,
)
from ..evidence.merging import finish_merge
from ..evidence.reconcile import Reconciler
from ..evidence.record import Record, Scale
from ..experiment.folder import ExperimentFolder, find_experiments
from ..report.quotes import fill_documents
from ..report.verdicts import printable, verdict_table
from .builds import REFERENCE, prune
from .machine_lock import machine_lock
from .settings import Settings


def publish(settings: Settings, judged: list[Path]) -> tuple[bool, str]:
    """Whether all is green or skipped, and the closing words. References come before their runs."""
    evidence, found = Path(settings.evidence), find_experiments(Path(settings.source))
    units, fresh, notes = [], set(), []
    with machine_lock(alone=False), editing(evidence) as draft:
        rivals = finish_merge(draft)
        for summary in judged:
            build = summary.parents[1]
            folder, raw = found[build.parent.name], _built(build / summary.name)
            if summary.name == REFERENCE:
                refuse_namesake(evidence, folder)
                unit = _put_reference(draft, folder, settings.scale, raw, _built(summary))
                fresh.add(unit)
            else:
                if (
                    RECORDING in raw
                    and raw[RECORDING].path.stat().st_size > LARGEST_PUBLISHED_RECORDING
                ):
                    del raw[RECORDING]
                unit = run_unit(read_json(raw[RECORD].path, Record).target, folder.name)
                if rival := rivals.pop(unit, None):
                    put_run(draft, folder, unit, rival, merging=True)
                if put_run(draft, folder, unit, raw | _built(summary)):
                    fresh.add(unit)
                elif draft.summary(unit).verdict not in ("pass", "skipped"):
                    notes.append(f"{unit} keeps its newer run. To measure again, add --forceall.")
            units.append(unit)
        reconciler = Reconciler(draft, found, settings.deadline, fresh)
        for unit, rival in rivals.items():
            experiment = found.get(experiment_of(unit))
            if experiment and not is_namesake(evidence, experiment):
                reconciler.today(experiment, read_json(rival[RECORD].path, Record).scale)
                put_run(draft, experiment, unit, rival, merging=True)
        reconciler.reconcile()
        summaries = {unit: draft.summary(unit) for unit in units}
    prune({path for summary in judged for path in _folders_of(summary)})
    if any(summary.verdict == "outdated" for summary in summaries.values()):
        notes.append("An experiment changed while it was being run. Run again.")
    sound, quoted = fill_documents(evidence, Path(settings.source))
    green = all(summary.verdict in ("pass", "skipped") for summary in summaries.values())
    notes = [printable(note) for note in (*reconciler.notes, *notes)]
    words = [verdict_table(summaries), *notes, *quoted, f"Report: {evidence / REPORT}"]
    return green and sound, "\n".join(words)


def _put_reference(
    draft: Draft, folder: ExperimentFolder, scale: Scale, built: Files, judged: Files
) -> str:
    """What is published stays if it says the same, since another CPU's last bits would differ."""
    unit, stored = reference_unit(folder.name, scale), draft.reference(folder.name, scale)
    ours = read_json(built[IDENTITY].path, Identity)
    # A build outlasts edits to comments and judges, which the published page already shows.
    ours = replace(ours, files=folder.everything, source=source_name(draft.evidence, folder))
    if (
        not stored
        or not stored.page
        or not stored.identity
        or replace(stored.identity, loaded=[]) != ours
    ):
        put_reference(draft, folder, scale, built)
    held, new = (read_json(files[SUMMARY].path, Head) for files in (draft.units[unit], judged))
    if held != new:
        put_judgement(draft, unit, judged)
    return unit


def _built(folder: Path) -> Files:
    return {name: File(folder / name, sha) for name, sha in read_sums(folder).items()}


def _folders_of(summary: Path) -> list[Path]:
    judge, build = summary.parents[:2]
    return [build, judge] if summary.name == REFERENCE else [summary, build / summary.name]
