"""Adds someone else's runs to the evidence, judged again here, or takes some out."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import SetupError, unknown
from ..judge.saved import read_run
from ..experiment.folder import ExperimentFolder
from ..experiment.build import build_reference
from .documents import read_json, write_json
from .stored import target_of
from .layout import experiment_of, read_index, reference_unit, run_unit
from .record import Record
from .summary import Summary
from .draft import Draft, editing, hashed_files
from .reconcile import outdate, reconcile
from .unpacking import unpack_runs


def import_runs(
    path: Path,
    evidence: Path,
    found: Mapping[str, ExperimentFolder],
    *,
    targets: Sequence[str] = (),
    label: str | None = None,
    replace: bool = False,
) -> dict[str, Summary]:
    """All or nothing. Returns the summaries of the runs that were not there already."""
    with editing(evidence) as draft:
        saved = unpack_runs(path, draft.new_folder())
        records = {folder: read_json(folder / "record.json", Record) for folder in saved}
        offered = {record.target for record in records.values()}
        for target in set(targets) - offered:
            raise SetupError(unknown("target", target, offered))
        added: list[str] = []
        for folder, record in records.items():
            if targets and record.target not in targets:
                continue
            if label is not None:
                record.label = label
                write_json(folder / "record.json", record)
            unit, files = run_unit(record.target, record.experiment), hashed_files(folder)
            if held := draft.units.get(unit):
                if held["record.json"].sha256 == files["record.json"].sha256 and not replace:
                    continue
                if unit in added or not replace:
                    raise SetupError(
                        f"{unit} holds another run. Nothing was imported. Use --label to keep "
                        "both, --target to take only some, or --replace."
                    )
            if record.experiment not in found:
                raise SetupError(unknown("experiment", record.experiment, found) + " See --source.")
            read_run(folder)
            _ensure_reference(draft, found[record.experiment], record)
            # It enters without a verdict; `reconcile` gives it one if its sources are today's.
            draft.put(unit, files)
            outdate(draft, unit, record.sources, record.scale)
            added.append(unit)
        reconcile(draft, found)
        return {u: draft.summary(u) for u in added}


def remove_runs(evidence: Path, target: str | None, experiment: str | None) -> list[str]:
    """An experiment without a target goes whole, with its reference and its page."""
    read_index(evidence)
    with editing(evidence) as draft:
        removed = list(draft.units)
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


def _ensure_reference(draft: Draft, folder: ExperimentFolder, record: Record) -> None:
    """A reference is never taken from the stranger: a missing one is computed here."""
    unit = reference_unit(folder.name, record.scale)
    if unit in draft.units:
        sources = draft.summary(unit).sources
        if sources == folder.sources or record.sources != folder.sources:
            return
    output = draft.new_folder()
    build_reference(folder, record.scale, output)
    draft.put_reference(folder.name, record.scale, hashed_files(output))
    outdate(draft, unit, folder.sources, record.scale)
