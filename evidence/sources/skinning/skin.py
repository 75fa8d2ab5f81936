"""Linear blend skinning. Bad input is refused, never repaired."""

from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.transforms import homogeneous, translation

_WEIGHT_SUM_LIMIT = 1e-12
# Larger entries would leave float32 no digits for a mesh of unit size.
_LARGEST_ENTRY = 1e6


@dataclass(frozen=True)
class Skin:
    """Bind points in world space, each with slots of a palette index and a weight."""

    points: ge.Array
    joints: ge.Array
    weights: ge.Array


def bind_inverse(bind: ge.Array) -> ge.Array:
    _require_affine(bind)
    if not (bind[:, :3, :3] == np.eye(3)).all():
        raise ValueError("a bind matrix may only translate")
    return np.array([translation(*-matrix[:3, 3]) for matrix in bind])


def pose(skin: Skin, palette: ge.Array) -> ge.Array:
    _require_affine(palette)
    if skin.joints.shape != skin.weights.shape or skin.points.shape != (len(skin.joints), 3):
        raise ValueError("every point needs three coordinates, and a weight for each joint")
    if skin.joints.dtype.kind not in "iu" or not np.isin(skin.joints, range(len(palette))).all():
        raise ValueError(f"joints must be whole numbers from 0 to {len(palette) - 1}")
    if not (np.isfinite(skin.weights) & (skin.weights >= 0)).all():
        raise ValueError("weights must be finite and not negative")
    if (np.abs(skin.weights.sum(axis=1) - 1) > _WEIGHT_SUM_LIMIT).any():
        raise ValueError("the weights of a point must sum to 1")
    posed = blend(skin, palette)
    if not np.isfinite(posed).all():
        raise ValueError("points must be finite, before and after posing")
    return posed


def blend(skin: Skin, palette: ge.Array) -> ge.Array:
    """The weighted sum itself, with no check of its input."""
    moved = np.einsum("vsij,vj->vsi", palette[skin.joints, :3], homogeneous(skin.points))
    return np.asarray(np.einsum("vs,vsi->vi", skin.weights, moved))


def _require_affine(matrices: ge.Array) -> None:
    if matrices.shape[1:] != (4, 4) or not (matrices[:, 3] == (0, 0, 0, 1)).all():
        raise ValueError("matrices must be 4 x 4 and affine")
    if not (np.abs(matrices) <= _LARGEST_ENTRY).all():
        raise ValueError(f"matrix entries must be finite and at most {_LARGEST_ENTRY:g} in size")
