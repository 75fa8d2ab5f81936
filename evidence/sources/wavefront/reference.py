"""The float64 truth, and the article's own samples."""

import csv
from pathlib import Path

import numpy as np

import gpu_evidence.api as ge

from ..shared import mirrors
from .scene import CONDITIONS, MODES, RAYS, WIDTH


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    results = mirrors.trace(np.arange(RAYS), WIDTH)
    survivors = np.flatnonzero(results[:, 3] > 0)
    return {"results": results, "survivors": survivors, "article_pairs_ns": read_article_pairs()}


def read_article_pairs() -> ge.Array:
    """Condition x mode x pair, in ns."""
    with Path(__file__).with_name("wavefront-apple-pairs.csv").open() as file:
        rows = list(csv.DictReader(file))
    return np.array(
        [
            [[int(row[f"{mode}_ns"]) for row in rows if row["condition"] == name] for mode in MODES]
            for name in CONDITIONS
        ]
    )
