"""Each seed's error at the probe."""

from typing import TYPE_CHECKING

import gpu_evidence.api as ge

from ..shared.estimators import ESTIMATORS
from ..shared.runs import standard_error
from .scene import SEEDS, key

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_runs(reference: ge.Reference, figure: "Figure") -> None:
    for axes, estimator in zip(figure.subplots(1, 3), ESTIMATORS, strict=True):
        runs = reference[key("mean", estimator)]
        errors, spread = runs - reference["grids/mean"][-1], standard_error(runs)
        axes.axhspan(errors.mean() - spread, errors.mean() + spread, alpha=0.2, label="mean ± SE")
        axes.axhline(0, color="black", linewidth=0.8)
        axes.plot(SEEDS, errors, "o")
        axes.ticklabel_format(axis="y", scilimits=(0, 0))
        axes.set(xlabel=f"seed, {estimator}", xticks=SEEDS[1::2])
    figure.axes[0].set_ylabel("estimate minus reference")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right")
