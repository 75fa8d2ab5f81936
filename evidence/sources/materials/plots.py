"""What the report shows."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import radiance_codes
from .interface import CASES, Scattered, rays
from .metal import ALPHAS, VIEW_DEGREES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def pictures(spheres: ge.Array, scattered: Scattered, energy: ge.Array) -> ge.Findings:
    caption = f"The conductor with alpha {', '.join(map(str, ALPHAS))}"
    yield ge.Picture("spheres", caption, lambda: radiance_codes(np.hstack(list(spheres))))
    caption = "The computed rays: incident in black, reflected in orange, refracted in blue"
    yield ge.Plot("rays", caption, partial(_draw_rays, scattered), size=(5, 2))
    caption = "What perfect mirror facets reflect. The rest would bounce again among the facets."
    yield ge.Plot("energy", caption, partial(_draw_energy, energy), size=(5, 3))


def _draw_rays(scattered: Scattered, figure: "Figure") -> None:
    incident = rays(0).incident
    for axes, angle in zip(figure.subplots(1, 3), (30, 40, 42), strict=True):
        row = CASES[f"exit_{angle}"]
        axes.axhspan(0, 1.1, color="lightblue", alpha=0.5, linewidth=0)
        axes.axvline(0, color="grey", linestyle=":")
        axes.text(-1.05, 0.08, "glass")
        axes.text(0.05, -0.95, "air")
        arrows = (
            (incident[row, ::2], np.zeros(2), "black"),
            (np.zeros(2), scattered.reflected[row, ::2], "tab:orange"),
            (np.zeros(2), scattered.refracted[row, ::2], "tab:blue"),
        )
        for start, end, colour in arrows:
            if (start != end).any():
                axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": colour})
        title = f"{angle}°: F = {scattered.fresnel[row]:.3f}"
        axes.set(title=title, xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), xticks=[], yticks=[], aspect=1)


def _draw_energy(energy: ge.Array, figure: "Figure") -> None:
    axes = figure.subplots()
    for alpha, row in zip(ALPHAS, energy, strict=True):
        axes.plot(VIEW_DEGREES, row[:, 3], "o:", label=f"alpha {alpha}")
    axes.set(
        xlabel="view angle, degrees", ylabel="reflected share", ylim=(0, 1), xticks=VIEW_DEGREES
    )
    axes.legend()
