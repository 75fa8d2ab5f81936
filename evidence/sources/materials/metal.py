"""The rough conductor: its BRDF, its integrals and its spheres."""

from collections.abc import Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.fresnel import fresnel_conductor
from ..shared.ggx import ggx_brdf, ggx_distribution, ggx_masking, half_vector
from .interface import COSINES, GLASS

ETA, K = np.array([0.2, 0.9, 1.5]), np.array([3.9, 2.5, 1.8])
ALPHAS = (0.15, 0.35, 0.7)
VIEW_DEGREES = (0, 45, 75)
GRIDS = (256, 512)
NORMALISATION_CELLS = 65536
SPHERE_SIDE = 128
SPHERE_LIGHT = np.array([-0.5, 0.6, 1]) / np.linalg.norm([-0.5, 0.6, 1])
SPHERE_IRRADIANCE = 4
UP = np.array([0.0, 0.0, 1.0])

CONDUCTOR_QUERIES = [
    (1, ETA, K),
    (0, np.ones(3), np.zeros(3)),
    *((cosine, np.full(3, GLASS), np.zeros(3)) for cosine in COSINES),
]
"""Cosine, eta and k: the metal head-on, matched media at grazing, then a conductor of glass."""


def midpoints(cells: int) -> ge.Array:
    return (np.arange(cells) + 0.5) / cells


def direction(cosine: ge.Array | float, azimuth: ge.Array | float) -> ge.Array:
    sine = np.sqrt(1 - np.square(cosine))
    components = np.broadcast_arrays(sine * np.cos(azimuth), sine * np.sin(azimuth), cosine)
    return np.stack(components, axis=-1)


VIEWS = direction(np.cos(np.radians(VIEW_DEGREES)), 0)
PAIRS = direction(np.array([[0.9, 0.3], [0.1, 0.7], [0.6, 0.5], [1, 0.2]]), np.array([0.4, 3.3]))
"""Directions to swap, near the mirror direction and far from it."""


def tint(incident: ge.Array, outgoing: ge.Array) -> ge.Array:
    """The facets' Fresnel term, as RGB."""
    cosine = abs(np.vecdot(outgoing, half_vector(incident, outgoing)))
    return fresnel_conductor(cosine[..., None], ETA, K)


def swapped_brdfs() -> ge.Array:
    """RGB for each alpha, pair and order of the pair."""
    incident, outgoing = PAIRS, PAIRS[:, ::-1]
    white = np.array([ggx_brdf(UP, incident, outgoing, alpha) for alpha in ALPHAS])
    return np.asarray(white[..., None] * tint(incident, outgoing))


def white_spheres() -> ge.Array:
    """Each alpha's sphere with F = 1, and -1 off the sphere.

    Light and view are the same at every pixel, so F is too: `sphere_colours` multiplies it in.
    """
    x, y = np.meshgrid(2 * midpoints(SPHERE_SIDE) - 1, 1 - 2 * midpoints(SPHERE_SIDE))
    height2 = 1 - x**2 - y**2
    normal = np.stack([x, y, np.sqrt(np.maximum(height2, 0))], axis=-1)
    light = SPHERE_IRRADIANCE * np.maximum(normal @ SPHERE_LIGHT, 0)
    spheres = [light * ggx_brdf(normal, SPHERE_LIGHT, UP, alpha) for alpha in ALPHAS]
    return np.where(height2 > 0, spheres, -1)


def sphere_colours(white: ge.Array) -> ge.Array:
    return np.asarray(np.maximum(white, 0)[..., None] * tint(SPHERE_LIGHT, UP))


class Metal:
    """Each step is a method, so that a control can replace exactly one."""

    def masking(self, cos_i: ge.Array, cos_o: ge.Array, alpha: float) -> ge.Array:
        return ggx_masking(cos_i, cos_o, alpha)

    def projected(self, density: ge.Array, cosine: ge.Array) -> ge.Array:
        return np.asarray(density * cosine)

    def normalisation(self) -> ge.Array:
        mu = midpoints(NORMALISATION_CELLS)
        terms = [self.projected(ggx_distribution(mu, alpha), mu) for alpha in ALPHAS]
        return np.asarray(2 * np.pi * np.mean(terms, axis=1))

    def energy(self) -> ge.Array:
        """The reflected share for each grid, alpha and view, as red, green, blue and white."""
        energy = np.zeros((len(GRIDS), len(ALPHAS), len(VIEWS), 4))
        for on_grid, grid in zip(energy, GRIDS, strict=True):
            for incident in _half_hemisphere(grid):
                for column, view in enumerate(VIEWS):
                    channels = np.column_stack([tint(incident, view), np.ones(len(incident))])
                    white = [ggx_brdf(UP, incident, view, alpha, self.masking) for alpha in ALPHAS]
                    on_grid[:, column] += np.einsum("an,n,nc->ac", white, incident[:, 2], channels)
            on_grid *= 2 * np.pi / grid**2
        return energy


def _half_hemisphere(grid: int) -> Iterator[ge.Array]:
    """Midpoints with y > 0, a few rows at a time. The other half mirrors them."""
    for cosines in np.array_split(midpoints(grid), max(grid // 32, 1)):
        yield direction(cosines[:, None], np.pi * midpoints(grid)).reshape(-1, 3)
