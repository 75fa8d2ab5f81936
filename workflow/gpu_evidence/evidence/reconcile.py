"""Brings carried summaries in line with today's sources, reference and judge."""

from collections.abc import Mapping

from msgspec import Struct

from ..errors import SetupError
from ..pipeline.code_hashes import reference_inputs, run_inputs
from ..experiment.folder import ExperimentFolder
from .documents import read_json, write_json
from .layout import experiment_of, reference_unit
from .record import Scale
from .summary import Summary, Verdict
from .draft import Draft, Files, hashed_files

_RAW = ("arrays.npz", "record.json")
_TEXTS = ("README.md", "published.json")


class _Head(Struct):
    """The start of a summary, which is all that most runs need to read."""

    verdict: Verdict
    sources: str
    scale: Scale
    inputs: dict[str, str]


def reconcile(draft: Draft, found: Mapping[str, ExperimentFolder]) -> None:
    """Experiments that are not in `found` stay as they are."""
    draft.refuse_damage()
    current: set[str] = set()
    # References sort before runs.
    for unit in sorted(unit for unit in draft.units if not unit.startswith("pages/")):
        if not (folder := found.get(experiment_of(unit))):
            continue
        files, is_run = draft.units[unit], unit.startswith("runs/")
        if missing := {"summary.json", *_RAW[: 1 + is_run]} - files.keys():
            raise SetupError(f"{draft.evidence / unit} lacks {', '.join(sorted(missing))}")
        head = read_json(files["summary.json"].path, _Head)
        base = reference_unit(folder.name, head.scale)
        if is_run and head.inputs.get("record") != files["record.json"].sha256:
            raise SetupError(
                f"{draft.evidence / unit}/record.json is not the record that was judged. "
                "Nothing was published. Restore it, or use `gpu-evidence remove`."
            )
        if head.sources != folder.sources or (is_run and base not in current):
            if head.verdict != "outdated":
                outdate(draft, unit, head.sources, head.scale)
            continue
        current.add(unit)
        arrays = draft.units[base]["arrays.npz"].sha256
        if is_run:
            wanted = run_inputs(folder, arrays, files["record.json"].sha256)
        else:
            wanted = reference_inputs(folder, arrays)
        if head.inputs != wanted:
            _judge_again(draft, folder, unit, base, head.scale)


def outdate(draft: Draft, unit: str, sources: str, scale: Scale) -> None:
    """Keeps the raw data and drops every finding, which a new reference might contradict."""
    kept = _only(draft.units[unit], *_RAW, *_TEXTS)
    inputs = {"record": kept["record.json"].sha256} if "record.json" in kept else {}
    summary = Summary(
        experiment=experiment_of(unit),
        verdict="outdated",
        sources=sources,
        scale=scale,
        inputs=inputs,
    )
    output = draft.new_folder()
    write_json(output / "summary.json", summary)
    draft.put(unit, kept | hashed_files(output))


def _judge_again(
    draft: Draft,
    folder: ExperimentFolder,
    unit: str,
    base: str,
    scale: Scale,
) -> None:
    from ..judge.saved import judge_reference, judge_run

    files, arrays = draft.units[unit], draft.units[base]["arrays.npz"].path
    output = draft.new_folder()
    if unit == base:
        judge_reference(folder, scale, arrays, output)
    else:
        reference = draft.summary(base)
        judge_run(folder, arrays, reference, files["record.json"].path.parent, output)
    draft.put(unit, _only(files, *_RAW) | hashed_files(output))


def _only(files: Files, *names: str) -> Files:
    return {name: file for name, file in files.items() if name in names}
