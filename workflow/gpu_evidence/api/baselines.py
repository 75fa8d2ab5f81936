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

    pictures = {
        file: np.asarray(Image.open(file).convert("RGBA")) for file in folder.glob("[!.]*.png")
    }
    pictures |= {file: np.load(file) for file in folder.glob("[!.]*.npy")}
    return {unquote(file.stem): pictures[file] for file in sorted(pictures)}


def write_baseline(folder: Path, pictures: dict[str, Array]) -> None:
    """As PNG where that loses nothing, so that a review can show the change."""
    from PIL import Image

    folder.mkdir(parents=True, exist_ok=True)
    outdated = {*folder.glob("*.png"), *folder.glob("*.npy")}
    for name, picture in pictures.items():
        stem = quote(name, safe="").replace(".", "%2E")
        if picture.dtype == np.uint8 and picture.shape[2:] == (4,):
            Image.fromarray(picture).save(file := folder / f"{stem}.png")
        else:
            np.save(file := folder / f"{stem}.npy", picture)
        outdated.discard(file)
    for file in outdated:
        file.unlink()
