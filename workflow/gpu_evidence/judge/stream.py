"""A judge's checks one at a time, for callers that stop at the first failure."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import api as ge
from ..evidence.published import PublishedFigure
from .reproduction import reproduced
from .tally import control_result, plain


def checks_of(
    judge: Callable[[], ge.Findings], published: list[PublishedFigure], *, controls: bool
) -> Iterator[ge.Check]:
    """With `controls`, each control counts as a check that passes if its bug is caught."""
    figures, wanted = {}, {figure.id for figure in published}
    for finding in judge():
        if isinstance(finding, ge.Check):
            yield finding
        elif isinstance(finding, ge.Control) and controls:
            yield from _as_check(finding)
        elif isinstance(finding, ge.Figure) and finding.id in wanted:
            figures[finding.id] = plain(finding.value)
    yield from reproduced(published, figures)


def _as_check(control: ge.Control) -> Iterator[ge.Check]:
    """The hazards that a control may name do not depend on readbacks, and are left out."""
    checks = list(control.checks)
    names = {check.name for check in checks}
    rejected_by = [name for name in control.rejected_by if name in names]
    if rejected_by:
        passes = [name for name in control.passes if name in names]
        result = control_result(
            replace(control, checks=checks, rejected_by=rejected_by, passes=passes)
        )
        yield ge.Check(f"control {control.name}", result.caught, 0, 0, control.bug)
