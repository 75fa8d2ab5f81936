"""From linear light to 8-bit sRGB codes."""

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge


def srgb(linear: ArrayLike) -> ge.Array:
    """The sRGB curve, for values from 0 to 1."""
    c = np.asarray(linear, np.float64)
    return np.where(c <= 0.0031308, 12.92 * c, 1.055 * np.maximum(c, 0) ** (1 / 2.4) - 0.055)


def quantise(unit: ArrayLike) -> ge.Array:
    """The nearest 8-bit code of values from 0 to 1."""
    return np.asarray(np.floor(255 * np.clip(unit, 0, 1) + 0.5), np.uint8)


def srgb_codes(linear: ArrayLike) -> ge.Array:
    return quantise(srgb(linear))


def radiance_codes(radiance: ArrayLike) -> ge.Array:
    """Unbounded radiance L, displayed as L / (1 + L)."""
    light = np.asarray(radiance, np.float64)
    return srgb_codes(light / (1 + light))
