"""Puts a reference or a run into a draft, without losing what has to stay."""

from datetime import UTC, datetime

from msgspec.structs import replace

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from .currency import Head, standing
from .documents import read_json, write_json
from .draft import Draft, Files, hashed_files, paths_of
from .identity import Identity, source_name
from .layout import (
    ARRAYS,
    FAILED_ARRAYS,
    FAILED_RECORD,
    IDENTITY,
    RAW,
    RECORD,
    SUMMARY,
    experiment_of,
    page_unit,
    reference_unit,
)
from .page_scripts import INDEX, is_script, linked, scripts_unit
from .record import Record, Scale
from .summary import Summary

_TEXTS = ("README.md", "published.json")
_NOT_THE_SETUP = ("python", "numpy", "scipy")


def put_reference(draft: Draft, folder: ExperimentFolder, scale: Scale, built: Files) -> None:
    """A build holds the reference and its page. What was judged before stays, to be reconciled."""
    unit = reference_unit(folder.name, scale)
    held = draft.whole(unit)
    if ARRAYS in held:
        draft.other_references[held[ARRAYS].sha256] = held[ARRAYS].path
    output = draft.new_folder()
    identity = read_json(built[IDENTITY].path, Identity)
    before = draft.reference(folder.name, scale)
    loaded = before.identity.loaded if before and before.identity else []
    page = {n.removeprefix("page/"): file for n, file in built.items() if n.startswith("page/")}
    old_page = draft.whole(page_unit(folder.name, scale))
    carried = {name: old_page[name] for name in loaded if name in old_page and name not in page}
    source = source_name(draft.evidence, folder)
    write_json(output / IDENTITY, replace(identity, source=source, loaded=sorted(carried)))
    _put_page(draft, page_unit(folder.name, scale), page | carried)
    draft.put(unit, held | {ARRAYS: built[ARRAYS]} | hashed_files(output))
    if SUMMARY not in held:
        outdate(draft, unit, Head("outdated", identity.sources, scale))


def _put_page(draft: Draft, unit: str, page: Files) -> None:
    if scripts := {name: file for name, file in page.items() if is_script(name)}:
        shared = scripts_unit({name: file.sha256 for name, file in scripts.items()})
        draft.put(shared, scripts)
        output = draft.new_folder()
        (output / INDEX).write_bytes(linked(page[INDEX].path, unit, shared))
        page = {n: file for n, file in page.items() if n not in scripts} | hashed_files(output)
    draft.put(unit, page)


def put_judgement(draft: Draft, unit: str, judged: Files) -> None:
    raw = {name: file for name, file in draft.units[unit].items() if name in RAW}
    draft.put(unit, raw | judged)


def outdate(draft: Draft, unit: str, head: Head, failures: list[str] | None = None) -> None:
    draft.put(unit, outdated(draft, experiment_of(unit), draft.units[unit], head, failures or []))


def outdated(draft: Draft, experiment: str, files: Files, head: Head, failures: list[str]) -> Files:
    """The raw data without any finding, since a new reference might contradict those."""
    inputs = {name: sha for name, sha in head.inputs.items() if name in ("program", "reference")}
    if RECORD in files:
        inputs["record"] = files[RECORD].sha256
    summary = Summary(
        experiment=experiment,
        verdict="outdated",
        sources=head.sources,
        scale=head.scale,
        inputs=inputs,
        failed_before=failures,
    )
    output = draft.new_folder()
    write_json(output / SUMMARY, summary)
    return {n: file for n, file in files.items() if n in (*RAW, *_TEXTS)} | hashed_files(output)


def is_current(draft: Draft, folder: ExperimentFolder, run: Files) -> bool:
    today = draft.reference(folder.name, _record(run).scale)
    return bool(today and standing(folder, today, paths_of(run), draft.other_references))


def put_run(
    draft: Draft,
    folder: ExperimentFolder,
    unit: str,
    run: Files,
    *,
    on_request: bool = False,
    merging: bool = False,
) -> bool:
    """False if the run that is there stays, because it is newer.

    `on_request`, age plays no part. In `merging`, an outdated run gives way without an error.
    """
    held = draft.whole(unit)
    if not {RECORD, SUMMARY} <= held.keys():
        draft.put(unit, run)
        return True
    if held[RECORD].sha256 == run[RECORD].sha256:
        put_judgement(draft, unit, run)
        return True
    _refuse_another_gpus_run(unit, _record(held), _record(run), on_request)
    if not is_current(draft, folder, held):
        draft.put(unit, run)
        return True
    if not is_current(draft, folder, run):
        if merging:
            return False
        raise SetupError(
            f"{unit} holds a current run, and the one that would replace it is outdated. "
            "Nothing was changed."
        )
    stays = not on_request and _record(run).time < _record(held).time <= now()
    kept, dropped = (held, run) if stays else (run, held)
    if _setup(_record(kept)) == _setup(_record(dropped)):
        kept = _failure_in(dropped) | kept
    draft.put(unit, kept)
    return not stays


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _failure_in(run: Files) -> Files:
    """The files by which a later run remembers that this one, or one before it, failed."""
    if FAILED_RECORD in run:
        return {name: run[name] for name in (FAILED_RECORD, FAILED_ARRAYS) if name in run}
    summary = read_json(run[SUMMARY].path, Summary)
    if summary.verdict == "fail" or summary.failed_before:
        return {FAILED_RECORD: run[RECORD], FAILED_ARRAYS: run[ARRAYS]}
    return {}


def _setup(record: Record) -> object:
    """The adapter, the driver and the browser."""
    return record.adapter, {k: v for k, v in record.versions.items() if k not in _NOT_THE_SETUP}


def _refuse_another_gpus_run(unit: str, held: Record, ours: Record, on_request: bool) -> None:
    theirs, mine = (r.adapter.details.get("model", r.adapter.name) for r in (held, ours))
    if theirs != mine and not ours.adapter.software and not on_request:
        raise SetupError(
            f"{unit} was measured on {theirs}, and this is {mine}. Nothing was published. "
            f"Tell them apart with the setting `label`, or `gpu-evidence remove {ours.target}`."
        )


def _record(run: Files) -> Record:
    return read_json(run[RECORD].path, Record)
