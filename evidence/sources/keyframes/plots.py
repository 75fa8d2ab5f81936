"""The rod's poses and its speed."""

from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from ..shared.quaternion import rotate
from .scene import ARC_DEGREES, NINE_TIMES, SPEED_STEP, SPEED_TIMES, TIP

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def poses(reference: ge.Reference, figure: "Figure") -> None:
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 65))
    axes = figure.subplots()
    spacing = 2.6
    for row, name in enumerate(("naive_angle", "slerp")):
        for column, (x, y, _) in enumerate(rotate(reference[f"{name}/nine"][::2], TIP)):
            left, up = spacing * column, -spacing * row
            axes.plot(left + circle.real, up + circle.imag, color="0.7", linewidth=1)
            axes.plot([left, left + x], [up, up + y], "o-", color=f"C{1 - row}", markevery=[1])
    axes.set_xticks(spacing * np.arange(5), [f"{time:g} s" for time in NINE_TIMES[::2]])
    axes.set_yticks([0, -spacing], ["naive angle", "SLERP"])
    axes.set(aspect="equal", frame_on=False)
    axes.tick_params(length=0)
    axes.grid(False)


def speeds(reference: ge.Reference, figure: "Figure") -> None:
    middles = SPEED_TIMES[:-1] + SPEED_STEP / 2
    panels = figure.subplots(1, len(ARC_DEGREES), squeeze=False)[0]
    for arc, axes in enumerate(panels):
        for name in ("slerp", "nlerp"):
            axes.plot(middles, reference[f"{name}/speeds"][arc], label=name.upper())
        axes.set(title=f"0 to {ARC_DEGREES[arc]} degrees", xlabel="time (s)")
    panels[0].set_ylabel("speed (deg/s)")
    panels[0].legend()
