"""Each fault must be rejected by its own checks, pass the others, and look exactly as predicted."""

from collections.abc import Callable

import numpy as np

import gpu_evidence.api as ge

from . import checks
from .checks import Readback, counters_are, normal_counts
from .scene import GUARDS, PENDING, RAYS, SENTINEL, WORKGROUP, as_image, display


def judge_controls(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    readbacks = {bug.name: Readback.of(run[bug.name]) for bug in BUGS}
    for bug, readback in zip(BUGS, readbacks.values(), strict=True):
        signature = bug.symptom(reference, readback, bug)
        yield bug.control(checks.accept(reference, readback, "queue"), signature=signature)
    small, tail, misplaced = (readbacks[name] for name in ("capacity_17", "tail", "slot_for_id"))
    yield ge.Figure("counters_capacity_17", small.counts)
    yield ge.Figure("capacity_17_pending_rays", np.sum(small.results[:RAYS, 3] == -1))
    yield ge.Figure("capacity_17_max_error", small.largest_error(reference))
    yield ge.Figure("counters_stale_11", readbacks["stale_counter"].counts)
    yield ge.Figure("counters_tail", tail.counts)
    yield ge.Figure("tail_guard_components_changed", np.count_nonzero(tail.results[RAYS:]))
    yield ge.Figure("counters_capacity_8000", readbacks["capacity_8000"].counts)
    caption = "A planted bug: results written by slot"
    yield ge.Picture("slot_for_id", caption, lambda: display(as_image(misplaced.results)))


def _overflowed(reference: ge.Reference, readback: Readback, bug: ge.Bug) -> list[ge.Check]:
    """Which rays win a slot is a race, so the expectation is rebuilt from the queue."""
    capacity, survivors = bug.options["capacity"], reference["survivors"]
    winners = np.intersect1d(readback.queue[:capacity], survivors)
    expected = reference["results"].copy()
    expected[np.setdiff1d(survivors, winners)] = PENDING
    counts = {
        "overflow": len(survivors) - capacity,
        "processed": capacity,
        "second": int(np.sum(expected[:, 3] == 2)),
    }
    return [
        ge.equal("winners", len(winners), capacity, "every slot holds another survivor"),
        checks.queue_holds("queue", readback, winners),
        counters_are("counters", readback, normal_counts(reference) | counts),
        checks.results_are("values", readback, expected),
    ]


def _stale(reference: ge.Reference, readback: Readback, bug: ge.Bug) -> list[ge.Check]:
    skipped, survivors = bug.options["first_count"], reference["survivors"]
    counts = {"count": len(survivors) + skipped, "invalid": skipped}
    return [
        counters_are("counters", readback, normal_counts(reference) | counts),
        checks.queue_holds("queue", readback, survivors, first_slot=skipped),
    ]


def _tail(reference: ge.Reference, readback: Readback, bug: ge.Bug) -> list[ge.Check]:
    spare = -RAYS % WORKGROUP
    guards = np.zeros((GUARDS, 4))
    guards[:spare] = 9
    return [
        counters_are("counters", readback, normal_counts(reference) | {"tail": spare}),
        ge.equal("result guards", readback.results[RAYS:], guards, "one write per spare thread"),
        ge.equal(
            "queue guards", readback.queue[RAYS:], SENTINEL, "the fault leaves the queue alone"
        ),
    ]


def _misplaced(reference: ge.Reference, readback: Readback, bug: ge.Bug) -> list[ge.Check]:
    survivors, truth = reference["survivors"], reference["results"]
    expected = truth.copy()
    expected[survivors] = PENDING
    expected[: len(survivors)] = truth.take(readback.queue[: len(survivors)], axis=0, mode="clip")
    return [
        ge.close(
            "values", readback.results[:RAYS], expected, checks.TOLERANCE, checks.WHY_TOLERANCE
        )
    ]


def _bug(
    name: str,
    description: str,
    rejected_by: list[str],
    symptom: Callable[..., list[ge.Check]],
    **options: int,
) -> ge.Bug:
    passes = [check for check in checks.CHECKS if check not in rejected_by]
    return ge.Bug(
        name, description, rejected_by=rejected_by, passes=passes, options=options, symptom=symptom
    )


_LOST_RAYS = ["counters", "values", "queue"]
BUGS = [
    _bug("capacity_17", "the queue holds 17 rays", _LOST_RAYS, _overflowed, capacity=17),
    _bug("stale_counter", "the count starts at 11", ["counters", "queue"], _stale, first_count=11),
    _bug(
        "tail",
        "the three threads without a ray write a result",
        ["counters", "guards"],
        _tail,
        switch=1,
    ),
    _bug(
        "slot_for_id",
        "stage 2 writes to the ray's slot, not to its id",
        ["values"],
        _misplaced,
        switch=2,
    ),
    _bug("capacity_8000", "the queue holds 8,000 rays", _LOST_RAYS, _overflowed, capacity=8000),
]
