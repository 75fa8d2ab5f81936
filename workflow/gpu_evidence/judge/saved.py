"""Reads what a judge needs from disk, and writes its summary with the pictures."""

import re
from functools import lru_cache
from pathlib import Path

from .. import api as ge
from ..errors import SetupError
from ..evidence.arrays import read_arrays
from ..evidence.documents import read_json, write_json
from ..evidence.hashes import file_hash
from ..evidence.record import SHADERS, Record
from ..evidence.summary import PictureFile
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import explained
from ..timing.plot import SVG_SIZE, comparison_svg
from .tally import Tally

_SHADER_FILE = re.compile(rf"{SHADERS}/[a-z0-9-]{{1,64}}\.wgsl")


def read_run(saved: Path) -> ge.Run:
    return read_run_files(saved / "record.json", saved / "arrays.npz")


def read_run_files(record_file: Path, arrays_file: Path) -> ge.Run:
    record = read_json(record_file, Record)
    if record.arrays_sha256 != file_hash(arrays_file):
        raise SetupError(f"{arrays_file} is not the file that its record names")
    return ge.Run(record, read_arrays(arrays_file))


def read_reference(arrays: Path, scale: ge.Scale) -> ge.Reference:
    return _read_reference(arrays, scale, file_hash(arrays))


@lru_cache(maxsize=1)
def _read_reference(arrays: Path, scale: ge.Scale, contents: str) -> ge.Reference:
    """Every target of an experiment is judged against the same one."""
    return ge.Reference(read_arrays(arrays), scale)


def write_summary(folder: ExperimentFolder, tally: Tally, output: Path) -> None:
    from .drawing import draw, file_stem

    summary, taken = tally.summary, set[str]()
    for drawing in tally.drawings:
        file = f"{file_stem(drawing.name, taken)}.png"
        try:
            with explained(folder):
                size = draw(drawing, output / file)
            white = drawing.white if isinstance(drawing, ge.Picture) else None
            is_plot = isinstance(drawing, ge.Plot)
            summary.pictures.append(PictureFile(file, drawing.caption, *size, white, is_plot))
        except SetupError:
            # Wrong data may not be drawable, and must still be published as a failure.
            if summary.verdict == "pass":
                raise
    for comparison in tally.comparisons:
        if svg := comparison_svg(comparison):
            file = f"{file_stem(f'timing-{comparison.name}', taken)}.svg"
            (output / file).write_bytes(svg.encode())
            summary.pictures.append(PictureFile(file, comparison.name, *SVG_SIZE, plot=True))
    for name, code in tally.shaders.items():
        # The record may be a stranger's.
        if _SHADER_FILE.fullmatch(name):
            (output / SHADERS).mkdir(exist_ok=True)
            (output / name).write_bytes(code)
    write_json(output / "summary.json", summary)
