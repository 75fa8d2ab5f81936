"""Adds someone else's runs to the evidence, judged again here, or takes some out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import SetupError, unknown
from ..experiment.folder import ExperimentFolder
from ..judge.saved import read_run
from ..pipeline.settings import DEADLINE
from .admission import outdated, put_run
from .currency import Head
from .documents import read_json, write_json
from .draft import Draft, Files, editing, hashed_files
from .hashes import SUMS, file_hash
from .identity import refuse_namesake
from .layout import ARRAYS, RECORD, SUMMARY, experiment_of, read_index, run_unit
from .page_scripts import is_scripts_unit
from .reconcile import Reconciler
from .record import Record
from .stored import target_of
from .summary import Summary
from .unpacking import unpack_runs


def import_runs(
    path: Path,
    evidence: Path,
    found: Mapping[str, ExperimentFolder],
    *,
    targets: Sequence[str] = (),
    label: str | None = None,
    replace: bool = False,
    deadline: float = DEADLINE,
) -> tuple[dict[str, Summary], list[str]]:
    """All or nothing. Returns the summaries of the runs that were not there already, and notes."""
    with editing(evidence) as draft:
        unpacked = draft.new_folder()
        saved = unpack_runs(path, unpacked)
        records = {folder: read_json(folder / RECORD, Record) for folder in saved}
        offered = {record.target for record in records.values()}
        if absent := sorted(set(targets) - offered):
            raise SetupError(unknown("target", absent[0], offered))
        # The stranger's references count only where they agree with those computed here.
        references = (file for file in unpacked.glob(f"*/{ARRAYS}") if file.parent not in records)
        draft.other_references |= {file_hash(file): file for file in references}
        draft.refuse_damage()
        reconciler, added = Reconciler(draft, found, deadline), list[str]()
        for folder, record in records.items():
            if targets and record.target not in targets:
                continue
            if label is not None:
                record.label = label
                write_json(folder / RECORD, record)
            unit = run_unit(record.target, record.experiment)
            if held := draft.units.get(unit):
                if held[RECORD].sha256 == file_hash(folder / RECORD) and not replace:
                    continue
                if unit in added or not replace:
                    raise SetupError(
                        f"{unit} holds another run. Nothing was imported. Use --label to keep "
                        "both, --target to take only some, or --replace."
                    )
            if not (experiment := found.get(record.experiment)):
                raise SetupError(unknown("experiment", record.experiment, found) + " See --source.")
            refuse_namesake(evidence, experiment)
            read_run(folder)
            reconciler.today(experiment, record.scale)
            put_run(draft, experiment, unit, _unjudged(draft, folder, record), on_request=True)
            added.append(unit)
        reconciler.reconcile()
        return {unit: draft.summary(unit) for unit in added}, reconciler.notes


def _unjudged(draft: Draft, folder: Path, record: Record) -> Files:
    """The run without its verdict. Of the stranger's summary, only what it ran on stays."""
    head, failures = Head("outdated", record.sources, record.scale, {"program": record.program}), []
    with suppress(SetupError, FileNotFoundError):
        theirs = read_json(folder / SUMMARY, Summary)
        head = Head("outdated", theirs.sources, record.scale, theirs.inputs)
        failures = theirs.failures() or theirs.failed_before
    (folder / SUMS).unlink(missing_ok=True)
    return outdated(draft, record.experiment, hashed_files(folder), head, failures)


def remove_runs(evidence: Path, target: str | None, experiment: str | None) -> list[str]:
    """An experiment without a target goes whole, with its reference and its page."""
    read_index(evidence, merging=True)
    with editing(evidence) as draft:
        removed = [unit for unit in draft.units if not is_scripts_unit(unit)]
        if target is not None:
            runs = [unit for unit in removed if unit.startswith("runs/")]
            removed = _pick("target", target, target_of, runs)
        if experiment is not None:
            removed = _pick("experiment", experiment, experiment_of, removed)
        for unit in removed:
            draft.drop(unit)
    return removed


def _pick(kind: str, wanted: str, name_of: Callable[[str], str], units: list[str]) -> list[str]:
    if picked := [unit for unit in units if name_of(unit) == wanted]:
        return picked
    raise SetupError(unknown(kind, wanted, set(map(name_of, units))))
