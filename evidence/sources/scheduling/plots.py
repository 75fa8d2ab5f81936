"""The map of winners, and time against size."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .scene import LOSSLESS, SCHEDULERS, Workload
from .winners import Cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_COLOURS = {
    "tuned_queue": "#e69f00",
    "article_queue": "#cc79a7",
    "scan": "#999999",
    "megakernel": "#56b4e9",
    "refill": "#009e73",
}


def draw_map(cells: Mapping[Workload, Cell], figure: "Figure") -> None:
    bounces, survivals, works = (
        sorted({getattr(workload, axis) for workload in cells})
        for axis in ("bounces", "survival", "work")
    )
    panels = figure.subplots(len(bounces), 1, squeeze=False)[:, 0]
    for workload, cell in cells.items():
        panel = panels[bounces.index(workload.bounces)]
        x, y = survivals.index(workload.survival), works.index(workload.work)
        winners = [cell.fastest] if cell.clear else sorted([cell.fastest, cell.runner_up])
        height = 0.96 / len(winners)
        for index, name in enumerate(winners):
            bottom = y + 0.48 - (index + 1) * height
            panel.bar(x, height, 0.97, bottom, color=_COLOURS[name], alpha=0.55)
        ratio, low, high = cell.queue_over_megakernel
        names = " or\n".join(winners).replace("_", " ")
        text = f"{names}\n{ratio:.2f}\n({low:.2f} to {high:.2f})"
        weight = "bold" if cell.queue_pays else "normal"
        panel.text(x, y, text, ha="center", va="center", size=9, weight=weight)
    for panel, count in zip(panels, bounces, strict=True):
        panel.set(title=f"up to {count} bounces", ylabel="rounds of work a bounce")
        panel.set_xticks(range(len(survivals)), map(str, survivals))
        panel.set_yticks(range(len(works)), map(str, works))
        panel.grid(False)
    panels[-1].set_xlabel("chance to survive a bounce")


def draw_sizes(medians_us: Mapping[int, Mapping[str, float | None]], figure: "Figure") -> None:
    axes = figure.subplots()
    for name in SCHEDULERS:
        times = [medians[name] or float("nan") for medians in medians_us.values()]
        axes.loglog(
            list(medians_us), times, "o-", color=_COLOURS[name], label=name.replace("_", " ")
        )
    rays, medians = max(medians_us.items())
    if lossless := medians[LOSSLESS]:
        axes.loglog(rays, lossless, "D", color="#d55e00", label="lossless queue")
    axes.set_xscale("log", base=2)
    axes.set(xlabel="rays", ylabel="µs")
    axes.legend()
