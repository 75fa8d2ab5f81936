"""The 72 images, and the statistics of their errors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

import gpu_evidence.api as ge

from ..shared.box_camera import radiance
from ..shared.estimators import ESTIMATORS
from ..shared.runs import sample_variance

SIDE = 32
GRID, COARSE_GRID = 128, 64
ROUNDS = (16, 64, 256)
SEEDS = range(1, 9)
WALL_PIXELS = (924,)
"""The one edge pixel that the source's data shade as a wall."""

Group = tuple[str, int]
"""An estimator and its rounds a pixel."""
GROUPS: list[Group] = list(product(ESTIMATORS, ROUNDS))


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
    """A deliberate bug."""
    return errors.averaged_mse + errors.variance


def error_findings(reference: ge.Reference, groups: Mapping[Group, Errors]) -> ge.Findings:
    yield _identity(groups, recombined)
    excess = [recombined_without_factor(e) / e.mean_mse - 1 for e in groups.values()]
    reason = "the variance is nearly all of the error, so dropping 7/8 adds about 1/8"
    yield ge.Control(
        "no_bessel_factor",
        [_identity(groups, recombined_without_factor)],
        rejected_by=["identity"],
        signature=[ge.close("excess", excess, 0.125, 0.025, reason)],
        bug="the factor (M - 1) / M is left out of the identity",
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
