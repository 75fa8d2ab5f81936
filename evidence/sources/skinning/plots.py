"""The posed cylinder and its radii."""

from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from .scene import HEIGHT, RING_WEIGHTS, RINGS, SPOKES, TWISTS, edges, radii, ring_radius

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_ELEVATION = np.radians(18)
CAMERA = np.array([(1, 0, 0), (0, np.sin(_ELEVATION), np.cos(_ELEVATION))])
"""An orthographic view from slightly above: world to (right, up)."""


def wireframes(reference: ge.Reference, figure: "Figure") -> None:
    pairs, _ = edges(reference["mesh/triangles"])
    in_middle_ring = (pairs // SPOKES == RINGS // 2).all(axis=1)
    panels = figure.subplots(1, len(TWISTS), sharex=True, sharey=True, squeeze=False)[0]
    for degrees, axes in zip(TWISTS, panels, strict=True):
        segments = (reference[f"posed/twist_{degrees}"] @ CAMERA.T)[pairs]
        # NaN lifts the pen, so that all the edges are one line.
        strokes = np.insert(segments, 2, np.nan, axis=1)
        axes.plot(*strokes.reshape(-1, 2).T, color="C0", linewidth=0.4)
        axes.plot(*strokes[in_middle_ring].reshape(-1, 2).T, ".-", color="C1", linewidth=2)
        axes.plot([0, 0], CAMERA[1, 2] * np.array([-0.5, HEIGHT + 0.5]), "--", color="0.4")
        axes.set(title=f"{degrees} degrees", aspect="equal")
        axes.set_axis_off()


def radius_by_height(reference: ge.Reference, figure: "Figure") -> None:
    axes, weights = figure.subplots(), np.linspace(0, 1, 101)
    for index, degrees in enumerate(TWISTS):
        measured = radii(reference[f"posed/twist_{degrees}"]).max(axis=1)
        label, colour = f"{degrees} degrees", f"C{index}"
        axes.plot(HEIGHT * weights, ring_radius(weights, degrees), color=colour, label=label)
        axes.plot(HEIGHT * RING_WEIGHTS, measured, "o", color=colour)
    axes.set(xlabel="height", ylabel="radius")
    axes.legend()
