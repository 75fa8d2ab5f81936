"""Energy and position against time."""

from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from .scene import COARSE, DURATION, ENERGY, FINE, METHODS, SPRING, STEPS, exact, run_name, times

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def energy(reference: ge.Reference, figure: "Figure") -> None:
    panels = figure.subplots(2, len(STEPS) // 2, sharex=True, sharey=True, squeeze=False).ravel()
    for h, axes in zip(STEPS, panels, strict=True):
        for method in METHODS:
            joules = SPRING.energy(reference[f"states/{run_name(method, h)}"])
            axes.plot(times(h), np.log10(joules), label=method.replace("_", "-"))
        axes.axhline(np.log10(ENERGY), color="0.4", linestyle="--", linewidth=1, label="exact")
        axes.set(title=f"h = {h} s", ylim=(0, 9))
    figure.supxlabel("time (s)", fontsize=10)
    figure.supylabel("log10(E / 1 J)", fontsize=10)
    panels[0].legend()


def position(reference: ge.Reference, figure: "Figure") -> None:
    smooth = np.linspace(0, DURATION, 441)
    panels = figure.subplots(2, 1, sharex=True, sharey=True, squeeze=False)[:, 0]
    for h, axes in zip((FINE, COARSE), panels, strict=True):
        axes.plot(smooth, exact(smooth)[:, 0], color="0.4", linewidth=1)
        axes.plot(times(h), reference[f"states/{run_name('semi_implicit', h)}"][:, 0], "C1.")
        axes.set(title=f"h = {h} s", ylabel="x (m)")
    panels[-1].set_xlabel("time (s)")
