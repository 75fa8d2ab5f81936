"""What compaction does, as a picture."""

import numpy as np

import gpu_evidence.api as ge

from .scene import LISTED, SEED

_SIDE, _CELL = 16, 10
_EMPTY, _PAPER = (44, 50, 60), (0, 0, 0)


def packing() -> ge.Array:
    """Three grids side by side. An item's colour tells its place in the input."""
    words = ge.RandomWords(SEED, LISTED.length).values()[: _SIDE**2]
    is_kept = np.isin(words, LISTED.kept())
    turns = np.linspace(0, 0.8, len(words))[:, None] + (0, 2 / 3, 1 / 3)
    colours = 160 + 90 * np.cos(2 * np.pi * turns)
    packed = np.full_like(colours, _EMPTY)
    packed[: is_kept.sum()] = colours[is_kept]
    stages = (colours, np.where(is_kept[:, None], colours, _EMPTY), packed)
    gap = np.full((_SIDE, 1, 3), _PAPER)
    first, second, third = (stage.reshape(_SIDE, _SIDE, 3) for stage in stages)
    image = np.hstack([first, gap, second, gap, third]).repeat(_CELL, 0).repeat(_CELL, 1)
    image[::_CELL] = image[:, ::_CELL] = _PAPER
    return np.asarray(image, np.uint8)
