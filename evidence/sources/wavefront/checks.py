"""The five checks on one readback."""

from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from .scene import COUNTERS, GUARDS, RAYS, SENTINEL, as_image, display

CHECKS = ("shape", "counters", "guards", "values", "queue")
TOLERANCE = 2e-6
WHY_TOLERANCE = "WGSL allows 2.5 ULP in each of a ray's divisions; values are at most 2"


@dataclass(frozen=True)
class Readback:
    results: ge.Array
    queue: ge.Array
    counters: ge.Array

    @classmethod
    def of(cls, case: ge.CaseResult, prefix: str = "") -> "Readback":
        return cls(*(case[prefix + name] for name in ("results", "queue", "counters")))

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(COUNTERS, self.counters.tolist(), strict=True))

    def largest_error(self, reference: ge.Reference) -> float:
        return float(np.abs(self.results[:RAYS] - reference["results"]).max())


def normal_counts(reference: ge.Reference) -> dict[str, int]:
    survivors, second = len(reference["survivors"]), int(np.sum(reference["results"][:, 3] == 2))
    return dict.fromkeys(COUNTERS, 0) | {
        "count": survivors,
        "processed": survivors,
        "second": second,
    }


def accept(reference: ge.Reference, readback: Readback, mode: str) -> list[ge.Check]:
    results, queue = readback.results, readback.queue
    well_formed = [
        results.shape == (RAYS + GUARDS, 4) and bool(np.isfinite(results).all()),
        queue.shape == (RAYS + GUARDS,) and queue.dtype == np.uint32,
        readback.counters.shape == (len(COUNTERS),) and readback.counters.dtype == np.uint32,
    ]
    untouched = np.concatenate([results[RAYS:].ravel() == 0, queue[RAYS:] == SENTINEL])
    queued = reference["survivors"] if mode == "queue" else np.array([], int)
    return [
        ge.holds("shape", well_formed, "the right lengths and types, and finite floats"),
        counters_are("counters", readback, normal_counts(reference)),
        ge.holds("guards", untouched, "nothing is written past the last ray"),
        results_are("values", readback, reference["results"]),
        queue_holds("queue", readback, queued),
    ]


def counters_are(name: str, readback: Readback, expected: dict[str, int]) -> ge.Check:
    reason = f"{', '.join(COUNTERS)}: atomic counts are exact"
    return ge.equal(name, readback.counters, [expected[counter] for counter in COUNTERS], reason)


def results_are(name: str, readback: Readback, expected: ge.Array) -> ge.Check:
    actual, wanted = as_image(readback.results), as_image(expected)
    return ge.close_image(name, actual, wanted, TOLERANCE, WHY_TOLERANCE, display=display)


def queue_holds(name: str, readback: Readback, ids: ge.Array, first_slot: int = 0) -> ge.Check:
    """Slots are won in a race, so the ids are sorted before they are compared."""
    slots = slice(first_slot, first_slot + len(ids))
    found, expected = readback.queue[:RAYS].copy(), np.full(RAYS, SENTINEL)
    found[slots], expected[slots] = np.sort(found[slots]), ids
    return ge.equal(name, found, expected, "each survivor once, and nothing else")
