"""What is wrong with a run, with the pictures that show it."""

from typing import NamedTuple

from ..evidence.summary import NO_ERRORS, PictureFile, Summary
from .formatting import outcome


class Failure(NamedTuple):
    name: str
    outcome: str
    detail: str
    reason: str
    place: str
    pictures: list[PictureFile]
    """Of an image: the result, the reference and their difference."""
    is_measured: bool = False
    """The outcome sets a value against a limit, and counts nothing."""


def failures_in(summary: Summary) -> list[Failure]:
    failures = []
    for check in summary.checks:
        if not check.passed:
            own = [p for p in summary.pictures if p.caption.startswith(f"{check.name}: ")]
            name, found = check.name, outcome(check)
            if name == NO_ERRORS:
                name, found = "errors", f"{check.observed:,.0f} reported"
            is_measured = check.observed is not None and not check.counts
            failures.append(
                Failure(name, found, check.detail, check.reason, check.place, own, is_measured)
            )
    for control in summary.controls:
        if not control.caught:
            name = f"planted bug {control.name}"
            failures.append(Failure(name, "not caught as it should be", control.detail, "", "", []))
    return failures
