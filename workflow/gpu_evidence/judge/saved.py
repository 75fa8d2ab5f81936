"""Judges a reference or a run that is on disk, and can write the summary with its pictures."""

import shutil
from functools import lru_cache
from pathlib import Path

from .. import api as ge
from ..errors import SetupError
from ..evidence.arrays import read_arrays
from ..evidence.documents import read_json, write_json
from ..evidence.hashes import file_hash
from ..evidence.record import Record
from ..evidence.summary import PictureFile, Summary
from ..experiment.folder import ExperimentFolder
from ..experiment.guard import only_hashed_files
from ..experiment.loader import explained, load_experiment
from ..pipeline.code_hashes import reference_inputs, run_inputs
from ..timing.plot import SVG_SIZE, comparison_svg
from . import summarise
from .tally import Tally


def judge_reference(
    folder: ExperimentFolder, scale: ge.Scale, arrays: Path, output: Path | None = None
) -> Summary:
    """With `output`, also writes the summary there, with its pictures and the texts it cites."""
    reference, arrays_hash = _reference(arrays, scale)
    experiment = load_experiment(folder)
    with only_hashed_files(folder):
        tally = summarise.judge_reference(experiment, reference)
    tally.summary.sources = folder.sources
    tally.summary.inputs = reference_inputs(folder, arrays_hash)
    if output:
        for name in filter(folder.has, ("README.md", "published.json")):
            shutil.copyfile(folder.path / name, output / name)
        _write(folder, tally, output)
    return tally.summary


def judge_run(
    folder: ExperimentFolder, arrays: Path, base: Summary, saved: Path, output: Path | None = None
) -> Summary:
    """`arrays` and `base` are the reference's; `saved` holds the record and its arrays."""
    run = read_run(saved)
    if (run.record.experiment, run.record.scale) != (folder.name, base.scale):
        raise SetupError(f"{saved}: the record is not one of {folder.name} at scale={base.scale}")
    reference, arrays_hash = _reference(arrays, base.scale)
    experiment = load_experiment(folder)
    with only_hashed_files(folder):
        tally = summarise.judge_run(experiment, reference, base, run)
    tally.summary.sources = folder.sources
    tally.summary.inputs = run_inputs(folder, arrays_hash, file_hash(saved / "record.json"))
    if output:
        _write(folder, tally, output)
    return tally.summary


def read_run(saved: Path) -> ge.Run:
    record = read_json(saved / "record.json", Record)
    if record.arrays_sha256 != file_hash(saved / "arrays.npz"):
        raise SetupError(f"{saved / 'arrays.npz'} is not the file that its record names")
    return ge.Run(record, read_arrays(saved / "arrays.npz"))


def _reference(arrays: Path, scale: ge.Scale) -> tuple[ge.Reference, str]:
    arrays_hash = file_hash(arrays)
    return _read_reference(arrays, scale, arrays_hash), arrays_hash


@lru_cache(maxsize=1)
def _read_reference(arrays: Path, scale: ge.Scale, contents: str) -> ge.Reference:
    """Every target of an experiment is judged against the same one."""
    return ge.Reference(read_arrays(arrays), scale)


def _write(folder: ExperimentFolder, tally: Tally, output: Path) -> None:
    from .drawing import draw, file_stem

    summary, taken = tally.summary, set[str]()
    for drawing in tally.drawings:
        file = f"{file_stem(drawing.name, taken)}.png"
        try:
            with explained(folder):
                size = draw(drawing, output / file)
            summary.pictures.append(PictureFile(file, drawing.caption, *size))
        except SetupError:
            # Wrong data may not be drawable, and must still be published as a failure.
            if summary.verdict == "pass":
                raise
    for comparison in tally.comparisons:
        if svg := comparison_svg(comparison):
            file = f"{file_stem(f'timing-{comparison.name}', taken)}.svg"
            (output / file).write_bytes(svg.encode())
            summary.pictures.append(PictureFile(file, comparison.name, *SVG_SIZE))
    write_json(output / "summary.json", summary)
