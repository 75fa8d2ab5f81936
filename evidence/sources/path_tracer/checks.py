"""Noisy images with their standard errors, the z-tests between them, and the twin's checks."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

import gpu_evidence.api as ge

from ..shared.runs import standard_error
from .scene import SCHEDULES, TILES, TWIN_SAMPLES

_FALSE_ALARM = 1e-4
# Both sides may have been cut to f16.
_HALF_ROUNDING = 2.0**-9


@dataclass(frozen=True)
class Estimate:
    """Both have the shape (height, width, 3)."""

    mean: ge.Array
    error: ge.Array

    @staticmethod
    def of_samples(samples: ge.Array) -> "Estimate":
        """From independent images along the first axis."""
        return Estimate(samples.mean(axis=0), standard_error(samples))

    @staticmethod
    def unpacked(cells: ge.Array) -> "Estimate":
        """From (height, width, 2, 3 or 4). uint16 holds the bits of f16."""
        values = (cells.view(np.float16) if cells.dtype == np.uint16 else cells).astype(np.float64)
        return Estimate(values[:, :, 0, :3], values[:, :, 1, :3])

    def packed(self) -> ge.Array:
        return np.stack([self.mean, self.error], axis=2)

    def pooled(self, cells: int) -> "Estimate":
        side = len(self.mean) // cells
        return Estimate(pool(self.mean, cells), np.sqrt(pool(self.error**2, cells)) / side)


def pool(image: ge.Array, cells: int) -> ge.Array:
    """The means of `cells` x `cells` squares."""
    side = len(image) // cells
    return np.asarray(image.reshape(cells, side, cells, side, -1).mean(axis=(1, 3)))


def z_test(name: str, actual: Estimate, expected: Estimate) -> ge.Check:
    """Every channel of every cell agrees within the noise of both sides."""
    # Pixels are skewed, but with as many samples on each side their difference is symmetric.
    # The limit is the tail bound 2 exp(-z^2 / 2), shared among all the values.
    limit = sqrt(2 * log(2 * expected.mean.size / _FALSE_ALARM))
    noise = np.hypot(np.nan_to_num(actual.error, posinf=0), expected.error)
    rounding = _HALF_ROUNDING * expected.mean if len(expected.mean) > TILES else 0
    reason = f"{limit:.1f} standard errors, which normal noise exceeds in under 1 of 10,000 images"
    return ge.close(name, actual.mean, expected.mean, limit * noise + rounding, reason)


def pooled_tests(actual: Estimate, expected: Estimate) -> Iterator[ge.Check]:
    """Tiles and the whole image show biases that are lost in a pixel's noise."""
    for name, cells in (("tiles", TILES), ("image", 1)):
        yield z_test(name, actual.pooled(cells), expected.pooled(cells))


def twin_checks(reference: ge.Reference, scene: str, case: ge.CaseResult) -> Iterator[ge.Check]:
    """The films of a few samples, against the same paths in float64; then their development."""
    twin, spread = reference[f"{scene}_twin"], reference[f"{scene}_twin_spread"]
    reason = (
        "the same numbers in float64, within 0.2% and four times what the largest errors of sine"
        " and cosine did in six trials; a path that ends near an edge may still be diverted"
    )
    for schedule in SCHEDULES:
        agree = np.abs(case[schedule][:, :, 0, :3] - twin) <= 2e-3 * twin + 4 * spread
        yield ge.at_least(f"{schedule}/same_paths", agree.all(axis=2).mean(), 0.95, reason)
        counts = case[schedule][:, :, 0, 3].view(np.uint32)
        yield ge.equal(f"{schedule}/samples", counts, TWIN_SAMPLES, "no pixel lost a sample")

    sums, squares = np.moveaxis(case[SCHEDULES[-1]][..., :3].astype(np.float64), 2, 0)
    mean = sums / TWIN_SAMPLES
    variance = np.maximum(squares / TWIN_SAMPLES - mean**2, 0) / (TWIN_SAMPLES - 1)
    pixels = Estimate(mean, np.sqrt(variance))
    reason = "one step of f16, and 1e-3 of the mean for the root of a variance that cancels in f32"
    for name, expected in (("pixels", pixels), ("tiles", pixels.pooled(TILES))):
        developed = Estimate.unpacked(case[name]).packed()
        tolerance = ge.ulps(1, "float16") + 1e-3 * expected.mean[:, :, None]
        yield ge.close(f"developed_{name}", developed, expected.packed(), tolerance, reason)
