"""The checks of one audited run."""

from collections.abc import Iterator

import gpu_evidence.api as ge

from .scene import Job

EXACT = "integers are compared exactly"


def flawless_audit(reference: ge.Reference, job: Job) -> list[int]:
    """Of a job whose output has room for all that it keeps."""
    count, *checksum = reference[job.name].tolist()
    return [0, 0, *checksum, count, 0, 0]


def audit_checks(reference: ge.Reference, job: Job, audit: ge.Array) -> Iterator[ge.Check]:
    """`audit` holds the seven words that `Rig.audit` reads."""
    holes, strays, *checksum, kept, dropped, unread = audit.tolist()
    count, *expected_checksum = reference[job.name].tolist()
    yield ge.equal("count", [kept, unread], [count, 0], EXACT)
    yield ge.equal("overflow", dropped, max(count - job.room, 0), "all that does not fit, no more")
    yield ge.equal("no_holes", holes, 0, "no word of the result is still poisoned")
    yield ge.equal("no_strays", strays, 0, "every word behind the result is still poisoned")
    if job.in_order:
        yield ge.equal(
            "items", checksum, expected_checksum, "a 64-bit checksum of items and places"
        )
    # Without an order, which items find room in a full output is a race.
    elif count <= job.room:
        yield ge.equal("items", checksum, expected_checksum, "a 64-bit checksum that ignores order")
