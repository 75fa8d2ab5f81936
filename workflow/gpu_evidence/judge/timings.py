"""Gives a run's comparisons their verdicts, once it is known which checks have failed."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from .. import api as ge
from ..evidence.summary import SOFTWARE_NOTE
from ..timing.ranking import rank
from ..timing.sentences import CHECKS_FAILED
from ..timing.verdict import without_verdict
from .soundness import measurement_checks
from .tally import Tally
from .variants import outputs_of, wrong_variants


def add_timings(tally: Tally, run: ge.Run, judge: Callable[[ge.Run], ge.Findings]) -> ge.Findings:
    """A wrong or refused variant loses its own verdicts. Any other failure voids them all."""
    summary, outputs = tally.summary, {}
    for case in run.record.cases:
        for name, timed in case.timed.items():
            if timed.margin and name in run[case.name]:
                tally.comparisons.append(comparison := run[case.name].comparison(name))
                outputs[comparison.name] = outputs_of(run, case, name)

    def checks_of(changed: ge.Run) -> Iterable[ge.Check]:
        findings = [*measurement_checks(changed), *judge(changed)]
        return [finding for finding in findings if isinstance(finding, ge.Check)]

    failed = {check.name for check in summary.checks if not check.passed}
    if failed:
        summary.timings = [without_verdict(timing, CHECKS_FAILED) for timing in summary.timings]
    if all(
        len(case.errors) == sum(len(t.refused) for t in case.timed.values())
        for case in run.record.cases
    ):
        failed.discard("no errors")
    wrong = wrong_variants(checks_of, run, failed, outputs) if failed and outputs else {}
    for comparison in tally.comparisons:
        voided = comparison.variants if wrong is None else wrong.get(comparison.name, [])
        comparison.exclude(dict.fromkeys(voided, CHECKS_FAILED))
        yield from comparison.timings()
        if len(comparison.variants) > 2 and (ranking := rank(comparison)):
            summary.rankings.append(ranking)
    if run.software:
        summary.timings = [replace(timing, note=SOFTWARE_NOTE) for timing in summary.timings]
