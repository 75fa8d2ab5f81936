"""Images of the box under direct light: one ray through each pixel's centre, in row order.

An image is kept as the face and the white-surface estimate of each pixel; `radiance` colours it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

import gpu_evidence.api as ge

from .box import ALBEDOS, BOX, LAMP, LAMP_RADIANCE, Surfaces, nearest_hit, require_count
from .colour import radiance_codes
from .estimators import IN_THE_BOX
from .lamp_grid import lamp_integral, round_variances
from .uniforms import Twister

EYE = np.reshape((0.0, 0.0, 3.2), (3, 1))
FIELD_OF_VIEW = 0.75


class View(NamedTuple):
    faces: ge.Array
    surfaces: Surfaces


def view(side: int, wall_wins_at: Sequence[int] = ()) -> View:
    """Rays on the diagonals meet an edge. The floor or ceiling wins, except at `wall_wins_at`."""
    require_count("the image's side", side)
    centres = 2 * (np.indices((side, side)).reshape(2, -1) + 0.5) / side - 1
    down, right = centres * np.tan(FIELD_OF_VIEW / 2)
    directions = np.array([right, -down, np.full(side**2, -1.0)])
    directions /= np.linalg.norm(directions, axis=0)
    faces, surfaces = nearest_hit(BOX, EYE, directions)
    pinned = np.array(wall_wins_at, int)
    faces[pinned], (surfaces.points[:, pinned], surfaces.normals[:, pinned]) = nearest_hit(
        BOX, EYE, directions[:, pinned], last_wins_ties=True
    )
    return View(faces, surfaces)


def render(seen: View, estimator: str, rounds: int, seed: int) -> ge.Array:
    """Each pixel's estimate from one stream. Pixels on the lamp draw nothing."""
    shaded, estimates = seen.faces < LAMP, np.zeros(len(seen.faces))
    at = seen.surfaces.take(shaded)
    estimates[shaded] = IN_THE_BOX.mean(estimator, at, rounds, Twister(seed).uniforms)
    return estimates


def radiance(faces: ge.Array, estimates: ge.Array) -> ge.Array:
    """Linear RGB of shape (..., side, side, 3), from arrays of shape (..., pixels)."""
    rgb = np.where((faces == LAMP)[..., None], LAMP_RADIANCE, ALBEDOS[faces] * estimates[..., None])
    side = round(faces.shape[-1] ** 0.5)
    return np.asarray(rgb.reshape(*rgb.shape[:-2], side, side, 3))


def truth(side: int, grid: int, wall_wins_at: Sequence[int] = ()) -> dict[str, ge.Array]:
    """The reference image, for both faces of each edge pixel, and each estimator's MSE times N."""
    seen, walls, floors = view(side, wall_wins_at), view(side, range(side**2)), view(side)
    edges = np.flatnonzero(walls.faces != floors.faces)
    on_wall = seen.faces[edges] == walls.faces[edges]
    other = Surfaces(*np.where(on_wall, floors.surfaces.take(edges), walls.surfaces.take(edges)))
    # A coarser grid will do: its variances fall short by 1 / cells.
    variances = round_variances(IN_THE_BOX, seen.surfaces, grid // 2)
    return {
        "faces": seen.faces,
        "integral": lamp_integral(IN_THE_BOX, seen.surfaces, grid),
        "edges": edges,
        "other_faces": np.where(on_wall, floors.faces[edges], walls.faces[edges]),
        "other_integral": lamp_integral(IN_THE_BOX, other, grid),
        "mse_times_rounds": (variances * np.mean(ALBEDOS[seen.faces] ** 2, axis=1)).mean(axis=1),
    }


def truth_for(reference: Mapping[str, ge.Array], reported: ge.Array) -> tuple[ge.Array, ge.Array]:
    """Faces and radiance of `truth`, with each edge pixel on the face that a GPU reported."""
    faces = np.broadcast_to(reference["faces"], reported.shape).copy()
    integral = np.broadcast_to(reference["integral"], reported.shape).copy()
    edges = reference["edges"]
    other = reported[..., edges] == reference["other_faces"]
    faces[..., edges] = np.where(other, reference["other_faces"], faces[..., edges])
    integral[..., edges] = np.where(other, reference["other_integral"], integral[..., edges])
    return faces, radiance(faces, integral)


def enlarged(image: ge.Array, zoom: int) -> ge.Array:
    """Radiance as 8-bit codes, with each pixel as a square of `zoom` pixels."""
    return radiance_codes(image).repeat(zoom, axis=0).repeat(zoom, axis=1)
