"""The runs of the path probe, and what their means must be."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import CEILING, GREY, LIFT, WALLS
from .images import SEEDS
from .paths import CEILING_RADIANCE, ORIGIN

FULL_ANSWER = np.array([0.7808, 0.6970, 0.6394])
"""To 0.0002, from long runs of two independent renderers. The tests compare it with Mitsuba."""
ONE_BOUNCE_ANSWER = (
    GREY * CEILING_RADIANCE * WALLS[CEILING].form_factor((ORIGIN[0], LIFT - 1, ORIGIN[2]))
)
PATH_SIGMA = 1.10


class Runs(NamedTuple):
    seeds: Sequence[int]
    paths: int
    depth: int | None


PATH_RUNS = {
    "references": Runs((101, 102), 262144, None),
    "unlimited": Runs(SEEDS, 16384, None),
    "depth_2": Runs(SEEDS, 16384, 2),
}


def path_findings(means: Mapping[str, ge.Array], cut_short: ge.Array) -> ge.Findings:
    """`cut_short` holds the runs of a renderer that claims the full answer at depth 2."""
    for name, runs in PATH_RUNS.items():
        answer = np.full(3, ONE_BOUNCE_ANSWER) if runs.depth else FULL_ANSWER
        yield _path_mean(f"path_mean/{name}", means[name], runs.paths, answer)
    shortfall = FULL_ANSWER[0] - cut_short[:, 0].mean()
    reason = "the light of all later bounces, within 5 standard errors"
    yield ge.Control(
        "depth_2_as_full",
        [_path_mean("path_mean", cut_short, PATH_RUNS["unlimited"].paths, FULL_ANSWER)],
        rejected_by=["path_mean"],
        signature=[ge.close("red_shortfall", shortfall, 0.229, 0.016, reason)],
        bug="paths end at their second hit, and the result is passed off as the full answer",
    )


def _path_mean(name: str, runs: ge.Array, paths: int, answer: ge.Array) -> ge.Check:
    reason = (
        "each run and their mean: 5 true standard errors (false alarms: 6e-7 a value) plus twice"
        " the uncertainty of the answer"
    )
    counts = np.append(np.full(len(runs), paths), len(runs) * paths)[:, None]
    tolerance = 5 * PATH_SIGMA / np.sqrt(counts) + 0.0004
    return ge.close(name, np.vstack([runs, runs.mean(axis=0)]), answer, tolerance, reason)
