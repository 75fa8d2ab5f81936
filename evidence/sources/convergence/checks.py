"""What the images' errors, the paths' means and each layer must be, on the CPU and on a GPU."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import CEILING, GREY, LIFT, WALLS
from ..shared.box_camera import radiance
from ..shared.box_gpu import probe_means
from ..shared.estimators import ESTIMATORS
from ..shared.lane_sums import LANES
from ..shared.runs import sample_variance
from .controls import DEPTH_2_AS_FULL, LAYER_BUGS, NO_BESSEL_FACTOR
from .paths import CEILING_RADIANCE, ORIGIN
from .scene import ALBEDO, PATH_RUNS, Group

FULL_ANSWER = np.array([0.7808, 0.6970, 0.6394])
"""To 0.0002, from long runs of two independent renderers. The tests compare it with Mitsuba."""
ONE_BOUNCE_ANSWER = (
    GREY * CEILING_RADIANCE * WALLS[CEILING].form_factor((ORIGIN[0], LIFT - 1, ORIGIN[2]))
)
PATH_SIGMA = 1.10


@dataclass(frozen=True)
class Errors:
    """Of one group's runs, in linear radiance."""

    run_mses: ge.Array
    averaged_mse: float
    variance: float

    @classmethod
    def of(cls, images: ge.Array, expected: ge.Array) -> "Errors":
        error = images - expected
        variance = float(sample_variance(error).mean())
        return cls(mse(error), float(mse(error.mean(axis=0))), variance)

    @property
    def mean_mse(self) -> float:
        return float(self.run_mses.mean())


def mse(error: ge.Array) -> ge.Array:
    return np.asarray(np.mean(error**2, axis=(-3, -2, -1)))


def grid_mse(reference: ge.Reference) -> float:
    """Between the reference image and its coarse twin."""
    faces = reference["faces"]
    fine, coarse = (radiance(faces, reference[name]) for name in ("integral", "coarse_integral"))
    return float(mse(coarse - fine))


def recombined(errors: Errors) -> float:
    runs = len(errors.run_mses)
    return errors.averaged_mse + (runs - 1) / runs * errors.variance


def recombined_without_factor(errors: Errors) -> float:
    """A planted bug."""
    return errors.averaged_mse + errors.variance


def error_findings(reference: ge.Reference, groups: Mapping[Group, Errors]) -> ge.Findings:
    yield _identity(groups, recombined)
    excess = [recombined_without_factor(e) / e.mean_mse - 1 for e in groups.values()]
    reason = "the variance is nearly all of the error, so dropping 7/8 adds about 1/8"
    yield NO_BESSEL_FACTOR.control(
        _identity(groups, recombined_without_factor),
        signature=ge.close("excess", excess, 0.125, 0.025, reason),
    )
    yield from _rates(reference, groups)


def expected_mse(reference: ge.Reference, estimator: str, rounds: int) -> float:
    return float(reference["mse_times_rounds"][ESTIMATORS.index(estimator)] / rounds)


def _identity(groups: Mapping[Group, Errors], formula: Callable[[Errors], float]) -> ge.Check:
    ratios = [formula(errors) / errors.mean_mse for errors in groups.values()]
    reason = "mean MSE = MSE of the mean + (M - 1) / M x variance is algebra, exact up to rounding"
    return ge.close("identity", ratios, 1, 1e-10, reason)


def _rates(reference: ge.Reference, groups: Mapping[Group, Errors]) -> Iterator[ge.Check]:
    reason = (
        "the mean MSE over C / N, with C by quadrature; it scatters by at most 6% between seed"
        " sets, so 30% is 5 standard deviations (false alarms: 6e-7 if it is normal)"
    )
    for (estimator, rounds), errors in groups.items():
        ratio = errors.mean_mse / expected_mse(reference, estimator, rounds)
        yield ge.close(f"rate/{estimator}/{rounds}", ratio, 1, 0.3, reason)


def path_findings(means: Mapping[str, ge.Array], cut_short: ge.Array) -> ge.Findings:
    """`cut_short` holds the runs of a renderer that claims the full answer at depth 2."""
    for name, runs in PATH_RUNS.items():
        answer = np.full(3, ONE_BOUNCE_ANSWER) if runs.depth else FULL_ANSWER
        yield _path_mean(f"path_mean/{name}", means[name], runs.paths, answer)
    shortfall = FULL_ANSWER[0] - cut_short[:, 0].mean()
    reason = "the light of all later bounces, within 5 standard errors"
    yield DEPTH_2_AS_FULL.control(
        _path_mean("path_mean", cut_short, PATH_RUNS["unlimited"].paths, FULL_ANSWER),
        signature=ge.close("red_shortfall", shortfall, 0.229, 0.016, reason),
    )


def same_paths(lanes: ge.Array, twins: ge.Array) -> ge.Check:
    agree = np.abs(lanes[..., :3] - twins).max(axis=-1) < 1e-4
    reason = (
        "the same numbers in float64. WGSL's sine and cosine may divert a ray that ends within 2e-3"
        " of an edge, and so one lane in five at most; with other numbers hardly any would agree"
    )
    return ge.at_least("same_paths", agree.reshape(-1, LANES).mean(axis=1), 0.75, reason)


def same_sampling(sums: ge.Array, twin: ge.Array) -> ge.Check:
    reason = "the same numbers in float64; relative 2e-6 allows 17 ULP of biased rounding"
    return ge.close("same_sampling", probe_means(sums, runs=1), twin, ge.relative(2e-6), reason)


def _path_mean(name: str, runs: ge.Array, paths: int, answer: ge.Array) -> ge.Check:
    reason = (
        "each run and their mean: 5 true standard errors (false alarms: 6e-7 a value) plus twice"
        " the uncertainty of the answer"
    )
    counts = np.append(np.full(len(runs), paths), len(runs) * paths)[:, None]
    tolerance = 5 * PATH_SIGMA / np.sqrt(counts) + 0.0004
    return ge.close(name, np.vstack([runs, runs.mean(axis=0)]), answer, tolerance, reason)


def layer_findings(
    values: Callable[[str], Mapping[str, float]], probe: float, tolerances: tuple[float, float]
) -> ge.Findings:
    """`values` gives each layer's value under the named fault, or under none.

    `probe` is the lamp-grid value; `tolerances` are those of geometry and material.
    """
    expected = {
        "geometry": (2, tolerances[0], "a few roundings in the root of one quadratic"),
        "material": (ALBEDO, tolerances[1], "midpoints integrate the cosine exactly, to rounding"),
        "output": (188, 0, "the curve gives 187.516, clear of the rounding boundary"),
        "sampling": (probe, probe / 2, "50%: it looks for a factor of 2, far beyond any noise"),
    }

    def checks(fault: str) -> list[ge.Check]:
        return [ge.close(name, value, *expected[name]) for name, value in values(fault).items()]

    yield from checks("")
    for bug in LAYER_BUGS:
        (layer,), found = bug.rejected_by, values(bug.name)
        reason = "the value that this bug should give, to rounding or 5 standard errors"
        gives, within = bug.symptom
        signature = ge.close("faulty", found[layer], gives, within, reason)
        others = [other for other in found if other != layer]
        yield replace(bug, passes=others).control(checks(bug.name), signature=signature)
