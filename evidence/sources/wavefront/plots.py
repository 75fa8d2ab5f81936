"""The pairs of the article's protocol."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from .scene import MODES, NS_PER_MS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_pairs(figure: "Figure", sums_ns: Mapping[str, list[ge.Array]]) -> None:
    panels = figure.subplots(2, 2, sharex=True).ravel()
    for panel, (condition, by_mode) in zip(panels, sums_ns.items(), strict=True):
        for mode, marker, times in zip(MODES, "ox", by_mode, strict=True):
            panel.plot(times / NS_PER_MS, marker, markersize=4, label=mode, clip_on=False)
        panel.set_title(condition, fontsize=10)
        panel.set_ylim(0, 1.15 * np.max(by_mode) / NS_PER_MS or None)
    panels[0].legend(fontsize=8)
    figure.supxlabel("pair", fontsize=10)
    figure.supylabel("GPU sum (ms)", fontsize=10)
