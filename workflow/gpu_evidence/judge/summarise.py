"""Judges a reference, or a run against it. Objects in, findings out."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

from .. import api as ge
from ..evidence.published import PublishedFigure, read_published
from ..evidence.summary import Summary
from ..experiment.loader import LoadedExperiment, load
from .hazards import hazard_findings, name_suspects, with_hazard_controls
from .pages import baseline_remarks, order_remarks, page_findings
from .replays import judge_replay
from .reproduction import reproduced
from .sensitivity import sensitivity_findings
from .soundness import coverage_check, measurement_checks
from .stream import checks_of
from .tally import Tally, absent
from .timings import add_timings
from .variants import without_stale_failures

Judge = Callable[[ge.Reference, ge.Run], ge.Findings]


def judge_reference(experiment: LoadedExperiment, reference: ge.Reference) -> Tally:
    tally = Tally(experiment.name, reference.scale, experiment.folder)
    published = _published(experiment)
    if judge := experiment.definition.judge_reference:
        tally.hear(lambda: judge(reference))
    tally.hear(lambda: reproduced(published, tally.summary.figures))
    tally.close()
    return tally


def judge_run(
    experiment: LoadedExperiment,
    reference: ge.Reference,
    base: Summary,
    run: ge.Run,
    *,
    timed: bool = True,
    whole: bool = True,
    spoil: bool = True,
) -> Tally:
    """`base` is the reference's summary.

    Without `timed`, the samples were taken only for their output, and give no timings. Without
    `whole`, the judge sees to some cases only, so nothing is missed for being left out. Without
    `spoil`, it is not tried on spoiled readbacks even where the backend asks for that.
    """
    if run.record.replay:
        return judge_replay(experiment, reference, base, run)
    tally = Tally(experiment.name, reference.scale, experiment.folder)
    summary, backend, published = tally.summary, run.record.made_by, _published(experiment)
    judge = judge_of(experiment, run)

    tally.add(absent("reference holds", base.failures(), "a run is only as right as its reference"))
    tally.hear(lambda: measurement_checks(run))
    skipped = (case for case in run.record.cases if case.optional and case.unsupported)
    summary.skipped = {case.name: f"needs {', '.join(case.unsupported)}" for case in skipped}
    general, tally.broken = len(summary.checks), bool(summary.failures())
    findings = without_stale_failures(partial(judge, reference), run)
    tally.hear(lambda: with_hazard_controls(_with_advice(findings, run), run))
    if whole and not tally.broken:
        tally.add(coverage_check(run, summary, len(summary.checks) - general))
    if experiment.folder and experiment.folder.walkthrough_module and not tally.broken:
        tally.hear(lambda: baseline_remarks(run))
    summary.remarks += order_remarks(summary)
    name_suspects(summary, run)
    tally.hear(lambda: hazard_findings(run, experiment.definition.accepted, whole=whole))
    tally.hear(lambda: reproduced(published, summary.figures))
    if not backend.study:
        summary.figures = base.figures | summary.figures
        required = [figure.id for figure in published if figure.required]
        if required and whole and not tally.broken:
            missing = [name for name in required if name not in summary.figures]
            tally.add(
                absent("published figures are computed", missing, "published.json lists them")
            )
    if spoil and whole and backend.finds_hazards and not summary.failures():
        stream = partial(check_stream(experiment, reference), controls=True)
        tally.hear(lambda: sensitivity_findings(stream, run, summary.remarks))
    if timed and backend.takes_times:
        tally.hear(lambda: add_timings(tally, run, partial(judge, reference)))
    else:
        summary.timings = []
    tally.close()
    return tally


def check_stream(
    experiment: LoadedExperiment, reference: ge.Reference
) -> Callable[..., Iterator[ge.Check]]:
    """`checks_of` for the experiment's own judge, as a function of the run."""
    judge, published = experiment.definition.judge, _published(experiment)
    return lambda run, controls: checks_of(
        partial(judge, reference, run), published, controls=controls
    )


def judge_of(experiment: LoadedExperiment, run: ge.Run) -> Judge:
    folder, study = experiment.folder, run.record.made_by.study
    if folder and study:
        return load(folder, study, "study", ge.Study).judge
    judge = experiment.definition.judge
    if folder and folder.walkthrough_module:
        return lambda reference, run: page_findings(judge, reference, run)
    return judge


def _published(experiment: LoadedExperiment) -> list[PublishedFigure]:
    return read_published(experiment.folder.path) if experiment.folder else []


def _with_advice(findings: ge.Findings, run: ge.Run) -> ge.Findings:
    """A case that was kept from an earlier one's results may have failed for want of them.

    That is suggested only for the first failure, and only if it rests on that case alone.
    """
    apart = {c.name: c.apart_from for c in run.record.cases if c.apart_from and not c.control}
    seen, cases = 0, set[str]()
    for finding in findings:
        seen, cases = len(run.cases_read), set(run.cases_read[seen:]) or cases
        if isinstance(finding, ge.Check) and not finding.passed:
            if len(cases) == 1 and (case := min(cases)) in apart:
                advice = (
                    f"The case {case!r} does not see what {apart[case][0]!r} left in its buffers. "
                    f"If it builds on that, say so with continues={apart[case][0]!r}."
                )
                finding = dataclasses.replace(finding, detail=f"{finding.detail}\n{advice}")
            apart.clear()
        yield finding
