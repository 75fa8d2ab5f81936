"""Images are (row, column, channel), with row 0 on top."""

import numpy as np

import gpu_evidence.api as ge

ONE_CODE = "a value next to a rounding step may land on either code"
"""Why 8-bit colours get a tolerance of 1."""


def clip_centres(width: int, height: int) -> tuple[ge.Array, ge.Array]:
    """x and y of every pixel's centre in clip space, where y points up."""
    rows, columns = np.mgrid[:height, :width] + 0.5
    return 2 * columns / width - 1, 1 - 2 * rows / height


def opaque(codes: ge.Array) -> ge.Array:
    """8-bit RGB with an alpha of 255 appended."""
    return np.insert(codes, 3, 255, axis=-1)


def as_rgba(image: ge.Array, texture_format: str) -> ge.Array:
    return image[..., [2, 1, 0, 3]] if texture_format.startswith("bgra") else image


def covered_pixels(image: ge.Array) -> int:
    """How many pixels are not black."""
    return int(np.count_nonzero(image[..., 0] | image[..., 1] | image[..., 2]))
