"""Judges a GPU's images of the box, in which a pixel on an edge may show either of two faces."""

from collections.abc import Mapping

import numpy as np

import gpu_evidence.api as ge

from .box_camera import radiance, truth_for


class Faces:
    """The faces that a GPU reported, as (..., pixels).

    They only choose between two truths, through `np.where`. A live page can follow that, but not
    a readback that serves as an index.
    """

    def __init__(self, reference: Mapping[str, ge.Array], reported: ge.Array) -> None:
        self._reported, self._usual = reported, reference["faces"]
        self._other = self._usual.copy()
        self._other[reference["edges"]] = reference["other_faces"]
        self._truths = [truth_for(reference, faces)[1] for faces in (self._usual, self._other)]
        self._is_other = reported == self._other

    def check(self) -> ge.Check:
        reason = "a ray that meets an edge may take either of its faces; any other has only one"
        expected = np.where(self._is_other, self._other, self._usual)
        return ge.equal("faces", self._reported, expected, reason)

    def true_radiance(self) -> ge.Array:
        return self._chosen(*self._truths)

    def radiance_of(self, estimates: ge.Array) -> ge.Array:
        """In float64. A pixel that `check` rejects gets the colour of its true face."""
        estimates = estimates.astype(np.float64)
        return self._chosen(radiance(self._usual, estimates), radiance(self._other, estimates))

    def _chosen(self, usual: ge.Array, other: ge.Array) -> ge.Array:
        side = usual.shape[-2]
        is_other = self._is_other.reshape(*self._reported.shape[:-1], side, side, 1)
        return np.where(is_other, other, usual)
