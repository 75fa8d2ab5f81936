"""What the report shows. The images are those of seed 1, chosen in advance."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import gpu_evidence.api as ge

from ..shared.box_camera import enlarged
from ..shared.estimators import ESTIMATORS
from ..shared.runs import standard_error
from .checks import Errors, expected_mse
from .scene import ROUNDS, Group

if TYPE_CHECKING:
    from matplotlib.figure import Figure


ZOOM = 8


def pictures(expected: ge.Array, images: Mapping[Group, ge.Array]) -> ge.Findings:
    yield ge.Picture("reference", "The lamp-grid reference", partial(enlarged, expected, ZOOM))
    for estimator, rounds in (("bsdf", 16), ("bsdf", 256), ("light", 16)):
        image, caption = images[estimator, rounds][0], f"{estimator}, {rounds} rounds a pixel"
        yield ge.Picture(f"{estimator}_{rounds}", caption, partial(enlarged, image, ZOOM))
    for estimator in ("bsdf", "light"):
        error = 10 * abs(images[estimator, 256][0] - expected)
        caption = f"Ten times the error of {estimator} at 256 rounds"
        yield ge.Picture(f"{estimator}_error", caption, partial(enlarged, error, ZOOM))


def rate_plot(reference: ge.Reference, groups: Mapping[Group, Errors]) -> ge.Plot:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        # MIS lies on top of light sampling, which shows through its dashes.
        for estimator, marker, style in zip(
            ESTIMATORS, "osx", ("-", "-", (0, (4, 4))), strict=True
        ):
            expected = [expected_mse(reference, estimator, n) for n in ROUNDS]
            (line,) = axes.loglog(ROUNDS, expected, linestyle=style)
            errors = [groups[estimator, rounds] for rounds in ROUNDS]
            axes.errorbar(
                ROUNDS,
                [group.mean_mse for group in errors],
                [standard_error(group.run_mses) for group in errors],
                fmt=marker,
                color=line.get_color(),
                fillstyle="none",
                label=estimator,
            )
        axes.set_xticks(ROUNDS, map(str, ROUNDS))
        axes.minorticks_off()
        axes.set(xlabel="rounds a pixel, N", ylabel="mean squared error")
        axes.legend()

    caption = "Mean MSE of 8 seeds. The lines are C / N with C from quadrature, not fitted."
    return ge.Plot("rate", caption, draw)
