"""Compares computed figures with published ones."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .. import api as ge
from ..evidence.published import PublishedFigure


def reproduced(published: list[PublishedFigure], figures: Mapping[str, Any]) -> Iterator[ge.Check]:
    for figure in published:
        if figure.allowed is not None and figure.id in figures:
            name = f"published/{figure.id}"
            yield _compare(name, figures[figure.id], figure.value, figure.allowed)


def _compare(name: str, ours: Any, theirs: Any, tolerance: float) -> ge.Check:
    reason = "the tolerance in published.json"
    if isinstance(theirs, dict) and isinstance(ours, dict):
        parts = (_compare(key, ours.get(key), value, tolerance) for key, value in theirs.items())
        return ge.all_of(name, parts)
    a, b = np.asarray(ours), np.asarray(theirs)
    if a.shape == b.shape and {a.dtype.kind, b.dtype.kind} <= set("iuf"):
        return ge.close(name, a, b, tolerance, reason)
    same = bool(ours == theirs)
    detail = "" if same else f"{ours}, expected {theirs}"
    return ge.Check(name, same, 0 if same else 1, 0, reason, detail=detail, counts="differences")
