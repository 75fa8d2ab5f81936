"""The accepted pictures of an existing page: `baselines/<target>/` in its experiment's folder."""

from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from msgspec.structs import replace

from ..evidence.record import Record
from .resources import Array

BASELINES = "baselines"


def baseline_folder(experiment: Path, record: Record) -> Path:
    """Neither a label nor the GPU's clock changes a picture."""
    return experiment / BASELINES / replace(record, label="", clock="fine").target


def read_baseline(folder: Path) -> dict[str, Array]:
    from PIL import Image

    def read(file: Path) -> Array:
        if file.suffix == ".png":
            return np.asarray(Image.open(file).convert("RGBA"))
        return np.asarray(np.load(file))

    return {
        unquote(file.relative_to(folder).with_suffix("").as_posix()): read(file)
        for file in baseline_files(folder)
    }


def write_baseline(folder: Path, pictures: dict[str, Array]) -> None:
    """As PNG where that loses nothing, so that a review can show the change."""
    from PIL import Image

    outdated = set(baseline_files(folder))
    for name, picture in pictures.items():
        is_png = picture.dtype == np.uint8 and picture.shape[2:] == (4,)
        file = folder / f"{_path_of(name)}.{'png' if is_png else 'npy'}"
        file.parent.mkdir(parents=True, exist_ok=True)
        if is_png:
            Image.fromarray(picture).save(file)
        else:
            np.save(file, picture)
        outdated.discard(file)
    for file in outdated:
        file.unlink()


def baseline_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.suffix in (".png", ".npy"))


def _path_of(name: str) -> str:
    """A variant's pictures get a folder. No name leads out of the baseline's."""
    return quote(name, safe=" /" if all(name.split("/")) else " ").replace(".", "%2E")
