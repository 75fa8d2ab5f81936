"""The last job: publishes what this run built, and says whether all of it is green."""

import shutil
from pathlib import Path

from ..errors import SetupError
from ..evidence.documents import read_json
from ..evidence.draft import Draft, File, Files, editing
from ..evidence.hashes import read_sums
from ..evidence.layout import REPORT, reference_unit, run_unit
from ..evidence.reconcile import reconcile
from ..evidence.record import Record
from ..experiment.folder import find_experiments
from ..report.quotes import fill_documents
from ..report.verdicts import verdict_table
from .job_list import REFERENCE, JobList, Result

# Enough to switch between a few settings, or undo an edit, without measuring again.
_BUILDS_KEPT = 4


def publish(jobs: JobList) -> tuple[bool, str]:
    """Whether every verdict is a pass, and the closing words."""
    settings = jobs.settings
    found = find_experiments(Path(settings.source))
    jobs.refuse_edits(found)
    units = []
    with editing(Path(settings.evidence)) as draft:
        for result in jobs.results:
            files = _built(result.raw) | _built(result.judged)
            if result.subject == REFERENCE:
                unit = reference_unit(result.experiment, settings.scale)
                draft.put_reference(result.experiment, settings.scale, files)
            else:
                record = read_json(files["record.json"].path, Record)
                unit = run_unit(record.target, result.experiment)
                _refuse_another_gpus_run(draft, unit, record, files["record.json"])
                draft.put(unit, files)
            units.append(unit)
        reconcile(draft, found)
        summaries = {u: draft.summary(u) for u in units}
    for result in jobs.results:
        _prune(result)
    green = all(summary.verdict == "pass" for summary in summaries.values())
    sound, notes = fill_documents(Path(settings.evidence))
    report = f"Report: {Path(settings.evidence, REPORT)}"
    return green and sound, "\n".join([verdict_table(summaries), *notes, report])


def _refuse_another_gpus_run(draft: Draft, unit: str, ours: Record, file: File) -> None:
    held = draft.intact(unit, "record.json")
    if not held or held.sha256 == file.sha256 or ours.adapter.software:
        return
    models = [
        a.details.get("model", a.name) for a in (read_json(held.path, Record).adapter, ours.adapter)
    ]
    if models[0] != models[1]:
        raise SetupError(
            f"{unit} was measured on {models[0]}, and this is {models[1]}. Nothing was published. "
            f"Tell them apart with the setting `label`, or `gpu-evidence remove {ours.target}`."
        )


def _built(folder: str) -> Files:
    return {name: File(Path(folder, name), sha) for name, sha in read_sums(Path(folder)).items()}


def _prune(result: Result) -> None:
    for used in map(Path, (result.raw, result.judged)):
        others = [folder for folder in used.parent.iterdir() if folder != used]
        others.sort(key=lambda folder: folder.stat().st_mtime, reverse=True)
        for folder in others[_BUILDS_KEPT - 1 :]:
            shutil.rmtree(folder, ignore_errors=True)
