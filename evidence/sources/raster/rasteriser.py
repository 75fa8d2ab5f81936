"""A float64 rasteriser: sub-pixel snapping, the top-left rule and perspective-correct UVs."""

from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.pixels import opaque
from ..shared.transforms import homogeneous
from .scene import SIZE, TEXTURE_SIZE, TRIANGLES, VERTICES, texture

AUXILIARY_CLEAR = (0, 0, 1, 0)


@dataclass(frozen=True)
class Frame:
    """The three attachments. `auxiliary` holds u, v, the fragment's z and the object's id."""

    colour: ge.Array
    auxiliary: ge.Array
    depth: ge.Array

    @property
    def uv(self) -> ge.Array:
        return self.auxiliary[..., :2]

    @property
    def z(self) -> ge.Array:
        return self.auxiliary[..., 2]

    @property
    def ids(self) -> ge.Array:
        return self.auxiliary[..., 3]


def render(
    matrices: ge.Array,
    subpixels: int | None,
    *,
    order: tuple[int, ...] = (1, 2),
    depth_test: bool = True,
) -> Frame:
    """Draws the objects in `order`, with vertices snapped to 1/`subpixels` of a pixel if given."""
    auxiliary = np.full((SIZE, SIZE, 4), AUXILIARY_CLEAR, np.float64)
    corners = homogeneous(VERTICES[:, :3].astype(np.float64))
    for object_id in order:
        clip = corners @ matrices[object_id - 1].T
        screen, z, w = _to_screen(clip, subpixels), clip[:, 2] / clip[:, 3], clip[:, 3]
        for triangle in TRIANGLES:
            rows, columns, weights = cover(screen[triangle], SIZE)
            depth = weights @ z[triangle]
            corrected = weights / w[triangle]
            uv = corrected @ VERTICES[triangle, 3:] / corrected.sum(axis=1, keepdims=True)
            kept = (depth < auxiliary[rows, columns, 2]) | (not depth_test)
            fragments = np.column_stack([uv, depth, np.full_like(depth, object_id)])
            auxiliary[rows[kept], columns[kept]] = fragments[kept]
    return Frame(_shade(auxiliary), auxiliary, auxiliary[..., 2])


def cover(corners: ge.Array, size: int) -> tuple[ge.Array, ge.Array, ge.Array]:
    """Rows, columns and barycentric weights of the pixels that a screen triangle covers."""
    starts = corners[[1, 2, 0]]
    edges = corners[[2, 0, 1]] - starts
    area = edges[0, 0] * edges[1, 1] - edges[0, 1] * edges[1, 0]
    # Either winding is drawn, and a triangle without area covers nothing.
    dx, dy = (np.sign(area) * edges).T[..., None, None]
    centres = np.arange(size) + 0.5
    x, y = starts.T[..., None, None]
    sides = dx * (centres[:, None] - y) - dy * (centres - x)
    top_or_left = (dy < 0) | ((dy == 0) & (dx > 0))
    rows, columns = np.nonzero(((sides > 0) | ((sides == 0) & top_or_left)).all(axis=0))
    return rows, columns, sides[:, rows, columns].T / abs(area)


def _to_screen(clip: ge.Array, subpixels: int | None) -> ge.Array:
    z, w = clip[:, 2], clip[:, 3]
    if not (np.isfinite(clip).all() and ((z >= 0) & (z <= w) & (w > 0)).all()):
        raise ValueError("this rasteriser does not clip: vertices must lie between near and far")
    if subpixels is not None and subpixels < 1:
        raise ValueError(f"a pixel needs at least one sub-pixel step, not {subpixels}")
    screen = SIZE / 2 * (1 + clip[:, :2] / w[:, None] * (1, -1))
    return np.asarray(screen if subpixels is None else np.rint(screen * subpixels) / subpixels)


def _shade(auxiliary: ge.Array) -> ge.Array:
    texel = np.clip(np.floor(TEXTURE_SIZE * auxiliary[..., :2]), 0, TEXTURE_SIZE - 1).astype(int)
    encoded = srgb_codes(texture()[..., :3] / 255)
    return opaque(np.where(auxiliary[..., 3:] > 0, encoded[texel[..., 1], texel[..., 0]], 0))
