"""Tells whether a mutant changed a readback, although some differ from one run to the next."""

from collections.abc import Sequence

import numpy as np

from .. import api as ge


def outputs_of(run: ge.Run) -> dict[str, ge.Array]:
    """The readbacks, without the tables of times."""
    times = {f"{case.name}/{name}" for case in run.record.cases for name in case.timed}
    return {key: array for key, array in run.arrays.items() if key not in times}


def differs(key: str, originals: Sequence[ge.Run], mutated: Sequence[ge.Run]) -> bool | None:
    """Whether every mutated run gave what no original did. None if the originals cannot tell.

    Where the originals differ in order alone, as after a race for slots, the order is ignored.
    """
    for form in (_as_it_is, _in_order):
        known = {form(run.arrays[key]) for run in originals}
        if len(known) == 1:
            return all(form(run.arrays[key]) not in known for run in mutated)
    return None


def _as_it_is(values: ge.Array) -> bytes:
    # Adding 0 turns -0 into 0, which no check can tell apart.
    return (values + 0).tobytes()


def _in_order(values: ge.Array) -> bytes:
    return _as_it_is(np.sort(values, axis=None))
