"""What the run of an existing page adds to its judge's findings."""

import dataclasses
from collections.abc import Callable

from .. import api as ge
from ..api.page_checks import SAME_CALLS, lacks_baseline, with_baseline
from ..evidence.record import FAILURE_SCREENSHOT, WALKTHROUGH_CASE
from ..evidence.summary import Remark, Summary


def baseline_remarks(run: ge.Run) -> list[Remark]:
    if not lacks_baseline(run):
        return []
    how = f"`gpu-evidence accept {run.record.experiment}` stores one"
    return [Remark("no baseline", f"a change of picture on this adapter would go unseen; {how}")]


def order_remarks(summary: Summary) -> list[Remark]:
    return [
        Remark(
            "not checked",
            f"that it repeats itself, since {check.reason}: {check.detail}",
            check.name.removesuffix(SAME_CALLS),
        )
        for check in summary.checks
        if check.name.endswith(SAME_CALLS)
    ]


def page_findings(
    judge: Callable[[ge.Reference, ge.Run], ge.Findings], reference: ge.Reference, run: ge.Run
) -> ge.Findings:
    from_gpu: set[str] = set()
    for case in run.record.cases:
        from_gpu |= {f"{case.name}/{name}" for name in case.read_from_gpu}
        if case.console:
            yield ge.Figure("console at the failure", "\n".join(case.console))
        if case.expected_errors:
            yield ge.Figure("expected errors", "\n".join(map(str, case.expected_errors)))
    if (shown := run.arrays.get(f"{WALKTHROUGH_CASE}/{FAILURE_SCREENSHOT}")) is not None:
        yield ge.Picture("page-at-failure", "The page when it failed", lambda: shown)
    for finding in with_baseline(judge(reference, run), run):
        # Pictures have more axes. Whatever else the judge has read may rest on the page's word.
        told = any(run.arrays[key].ndim == 1 for key in run.consulted - from_gpu)
        if isinstance(finding, ge.Check) and told:
            finding = dataclasses.replace(finding, self_reported=True)
        yield finding
