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
    So too where the mutated runs do, since a race may end the same way a few times in a row.
    """
    known, found = ({_as_it_is(run.arrays[key]) for run in runs} for runs in (originals, mutated))
    if len(known) == len(found) == 1:
        return known != found
    known, found = ({_in_order(run.arrays[key]) for run in runs} for runs in (originals, mutated))
    return known.isdisjoint(found) if len(known) == 1 else None


def _as_it_is(values: ge.Array) -> bytes:
    # Adding 0 turns -0 into 0, which no check can tell apart.
    return (values + 0).tobytes()


def _in_order(values: ge.Array) -> bytes:
    return _as_it_is(np.sort(values, axis=None))
