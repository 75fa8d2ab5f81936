"""A Lambert sphere under a linear sky, with a black sphere in front of it."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.pixels import clip_centres

SIZE = 64
HALF_VIEW = 1.2
ALBEDO = np.array([0.65, 0.55, 0.45])
BLOCKER_CENTRE, BLOCKER_RADIUS = np.array([0.55, 0, 1.6]), 0.35
LAMBERT_GAIN = 2 / 3
"""What the cosine lobe leaves of the sky's linear terms."""

# A sky is RGB rows: the constant term, then the terms in x, y and z.
SKY = np.array([(0.4, 0.3, 0.2), (0, 0, 0), (0, 0, 0), (0.25, 0.1, -0.08)])
# The article's sky depends on z alone, and so cannot show a flipped image or mixed-up axes.
TILTED_SKY = np.array([SKY[0], (0.1, -0.05, 0.02), (-0.04, 0.15, 0.08), SKY[3]])

PROBE = np.array([0.4, 0.4, 1]) / np.linalg.norm([0.4, 0.4, 1])
TEST_NORMALS = np.array([(0, 0, 1), (0, 0, -1), (1, 0, 0), np.array([1, 2, 3]) / np.sqrt(14)])


def radiance(sky: ge.Array, directions: ge.Array) -> ge.Array:
    return np.asarray(sky[0] + directions @ sky[1:])


def shade(sky: ge.Array, normals: ge.Array) -> ge.Array:
    """The light that leaves the unshadowed sphere: exact for the sky, IBL for its estimate."""
    return np.asarray(ALBEDO * (sky[0] + LAMBERT_GAIN * normals @ sky[1:]))


def visible_receiver() -> tuple[ge.Array, ge.Array]:
    """The mask of shaded pixels, and their normals (also their positions), by rows from the top."""
    x, y = HALF_VIEW * np.array(clip_centres(SIZE, SIZE))
    hidden = (x - BLOCKER_CENTRE[0]) ** 2 + y**2 < BLOCKER_RADIUS**2
    shaded = (x**2 + y**2 < 1) & ~hidden
    x, y = x[shaded], y[shaded]
    return shaded, np.column_stack([x, y, np.sqrt(1 - x**2 - y**2)])


def picture(shaded: ge.Array, values: ge.Array) -> ge.Array:
    image = np.zeros((*shaded.shape, 3))
    image[shaded] = values
    return image
