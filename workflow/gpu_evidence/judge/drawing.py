"""Writes pictures and plots as PNG."""

import io
import re
from pathlib import Path

import numpy as np
from PIL import Image

from .. import api as ge
from .tally import Drawing

_PLOT_DOTS_PER_INCH = 128
# A plot has few colours; as a palette image it takes a third of the bytes.
_PLOT_COLOURS = 96


def file_stem(name: str, taken: set[str]) -> str:
    stem = base = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:80] or "picture"
    while stem in taken:
        stem = f"{base}-{len(taken)}" if stem == base else f"{stem}x"
    taken.add(stem)
    return stem


def draw(drawing: Drawing, path: Path) -> tuple[int, int]:
    """Returns width and height."""
    if isinstance(drawing, ge.Plot):
        image = _plot(drawing)
    else:
        pixels = np.asarray(drawing.pixels())
        if pixels.dtype != np.uint8:
            raise TypeError(f"the picture {drawing.name!r} must be uint8, not {pixels.dtype}")
        image = Image.fromarray(pixels.squeeze(2) if pixels.shape[2:] == (1,) else pixels)
    image.save(path, optimize=True)
    return image.size


def _plot(plot: ge.Plot) -> Image.Image:
    from matplotlib.figure import Figure

    figure = Figure(figsize=plot.size, dpi=_PLOT_DOTS_PER_INCH, layout="constrained")
    plot.draw(figure)
    png = io.BytesIO()
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 0})
    return Image.open(png).convert("RGB").quantize(_PLOT_COLOURS, Image.Quantize.MAXCOVERAGE)
