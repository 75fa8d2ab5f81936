"""The checks of one audited run."""

from collections.abc import Iterator
from typing import NamedTuple

import gpu_evidence.api as ge

from .scene import Job

EXACT = "integers are compared exactly"


class Audit(NamedTuple):
    """The words that `Rig.audit` reads."""

    holes: int
    strays: int
    checksum_0: int
    checksum_1: int
    kept: int
    dropped: int
    unread: int

    @property
    def checksum(self) -> list[int]:
        return [self.checksum_0, self.checksum_1]


def flawless_audit(reference: ge.Reference, job: Job) -> Audit:
    count, first, second = reference[job.name].tolist()
    dropped = max(count - job.room, 0)
    return Audit(
        holes=0,
        strays=0,
        checksum_0=first,
        checksum_1=second,
        kept=count,
        dropped=dropped,
        unread=0,
    )


def audit_checks(reference: ge.Reference, job: Job, audit: ge.Array) -> Iterator[ge.Check]:
    seen, right = Audit(*audit.tolist()), flawless_audit(reference, job)
    yield ge.equal("count", [seen.kept, seen.unread], [right.kept, right.unread], EXACT)
    yield ge.equal("overflow", seen.dropped, right.dropped, "all that does not fit, no more")
    yield ge.equal("no_holes", seen.holes, 0, "no word of the result is still poisoned")
    yield ge.equal("no_strays", seen.strays, 0, "every word behind the result is still poisoned")
    if job.in_order:
        yield ge.equal(
            "items", seen.checksum, right.checksum, "a 64-bit checksum of items and places"
        )
    # Without an order, which items find room in a full output is a race.
    elif not right.dropped:
        yield ge.equal(
            "items", seen.checksum, right.checksum, "a 64-bit checksum that ignores order"
        )
