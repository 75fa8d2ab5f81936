"""What is wrong with a run, with the pictures that show it."""

from typing import NamedTuple

from ..evidence.summary import PictureFile, Summary
from .formatting import outcome


class Failure(NamedTuple):
    name: str
    outcome: str
    detail: str
    reason: str
    place: str
    pictures: list[PictureFile]
    """Of an image: the result, the reference and their difference."""


def failures_in(summary: Summary) -> list[Failure]:
    failures = []
    for check in summary.checks:
        if not check.passed:
            own = [p for p in summary.pictures if p.caption.startswith(f"{check.name}: ")]
            failures.append(
                Failure(check.name, outcome(check), check.detail, check.reason, check.place, own)
            )
    for control in summary.controls:
        if not control.caught:
            name = f"planted bug {control.name}"
            failures.append(Failure(name, "not caught as it should be", control.detail, "", "", []))
    return failures
