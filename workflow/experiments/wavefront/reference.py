"""The float64 truth, and its agreement with the closed forms."""

import numpy as np

import gpu_evidence.api as ge

from ..shared import mirrors
from .article import article_findings, read_article_pairs
from .scene import (
    ORDERS,
    RAYS,
    WIDTH,
    WORKGROUP,
    as_image,
    display,
    material_addresses,
    thread_order,
)


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    results = mirrors.trace(np.arange(RAYS), WIDTH)
    survivors = np.flatnonzero(results[:, 3] > 0)
    return {"results": results, "survivors": survivors, "article_pairs_ns": read_article_pairs()}


def judge_reference(reference: ge.Reference) -> ge.Findings:
    results, survivors = reference["results"], reference["survivors"]
    ids = np.arange(RAYS)
    yield ge.close("closed forms", results, _closed_forms(ids), 1e-12, "float64 rounding")
    left_half = ids[ids % WIDTH < WIDTH // 2]
    yield ge.equal("survivors", survivors, left_half, "the first mirror covers the left half")
    addresses = np.sort(material_addresses("permuted"))
    yield ge.equal("addresses", addresses, ids, "no two rays may share a material's address")
    for name in ORDERS:
        order = thread_order(name, survivors)
        yield ge.equal(f"order/{name}", np.sort(order), ids, "each ray has exactly one thread")
        blocks = np.split(np.isin(order, survivors), range(WORKGROUP, RAYS, WORKGROUP))
        yield ge.Figure(f"mixed_workgroups_{name}", sum(b.any() and not b.all() for b in blocks))

    second_hits = np.count_nonzero(results[:, 3] == 2)
    yield ge.Figure("rays", len(results))
    yield ge.Figure("first_hits", len(survivors))
    yield ge.Figure("second_hits", second_hits)
    for ray in (0, 15, 64, 129):
        yield ge.Figure(f"ray_{ray}", results[ray])
    yield from article_findings(reference["article_pairs_ns"])
    yield ge.Picture("reference", "The float64 reference", lambda: display(as_image(results)))
    yield ge.Answer(
        f"Of {len(results):,} rays, {len(survivors):,} need a second stage, and {second_hits:,} "
        "of those meet the second mirror."
    )


def _closed_forms(ids: ge.Array) -> ge.Array:
    row, column = np.divmod(ids, WIDTH)
    tint = mirrors.reflectances(ids, WIDTH)
    missed, banded = column >= 64, (row >= 32) & (row < 96)
    colour = np.where(banded[:, None], tint * mirrors.SECOND_REFLECTANCE, 0.125 * tint)
    colour[missed] = 0.125
    return np.column_stack([colour, np.where(missed, 0, 1 + banded)])
