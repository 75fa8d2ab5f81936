"""Every job keeps exactly the right items; the large ones then give the speeds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import MEDIAN_US, median_us, speedup
from . import scene
from .checks import EXACT, audit_checks, flawless_audit
from .controls import BUGS
from .plots import packing
from .scene import Job


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    edges = ((job, run["edges"][job.name]) for job in scene.EDGES)
    yield from ge.under("edges", _merged(reference, edges))
    yield from _listed(reference, run)
    many_tiles = audit_checks(reference, scene.MANY_TILES, run["many_tiles"]["audit"])
    yield from ge.under("many_tiles", many_tiles)
    yield ge.equal(
        "too_few_workgroups",
        run["too_few_workgroups"]["tally"][2],
        scene.LISTED.length - scene.TILE,
        "all items behind the one tile are reported as unread",
    )
    yield from _ordered(reference, run)
    repeated, repeats = scene.REPEATED[reference.scale]
    right = 0
    for name, job in (("repeated", repeated), ("ordered_repeated", repeated.ordered)):
        audits, flawless = run[name]["audit"], flawless_audit(reference, job)
        reason = "every repeat has the right count and checksum, and no holes or strays"
        yield ge.equal(f"{name}/audits", audits, np.tile(flawless, (repeats, 1)), reason)
        right += np.all(audits == flawless, axis=1).sum()
    for bug in BUGS:
        yield bug.control(audit_checks(reference, bug.options["job"], run[bug.name]["audit"]))
    timed = scene.timed_jobs(reference.scale)
    for job in timed:
        yield from ge.under(job.name, _timed(reference, job, run[job.name]))
    correctness = (
        "At every length tried, from an empty list up, the order is kept and an overflow is"
        f" reported. On {repeated.length:,} items, {right} of {2 * repeats} repeats kept exactly"
        " the right ones."
    )
    yield from _speed(reference.scale, run, correctness)


def _merged(reference: ge.Reference, audits: Iterable[tuple[Job, ge.Array]]) -> Iterator[ge.Check]:
    by_name: dict[str, list[ge.Check]] = defaultdict(list)
    for job, audit in audits:
        for check in audit_checks(reference, job, audit):
            by_name[check.name].extend(ge.under(job.name, [check]))
    return (ge.all_of(name, checks) for name, checks in by_name.items())


def _listed(reference: ge.Reference, run: ge.Run) -> Iterator[ge.Check]:
    """Small outputs are read back whole, so these checks do not rest on the GPU's own audit."""
    listed, overflow, expected = run["listed"], run["overflow"], reference["listed"]
    yield from ge.under("listed", audit_checks(reference, scene.LISTED, listed["audit"]))
    found = np.sort(listed["output"][: len(expected)])
    yield ge.equal("listed/sorted", found, np.sort(expected), EXACT)
    audits = [(job, overflow[f"capacity={job.room}"]) for job in scene.TIGHT]
    yield from ge.under(
        "overflow", _merged(reference, [(scene.OVERFLOWING, overflow["audit"]), *audits])
    )
    yield ge.equal(
        "overflow/subset",
        len(np.intersect1d(overflow["output"], expected)),
        scene.OVERFLOWING.room,
        "a full output holds different kept items",
    )


def _ordered(reference: ge.Reference, run: ge.Run) -> Iterator[ge.Check]:
    audits = ((job, run["ordered"][job.name]) for job in scene.ORDERED)
    yield from ge.under("ordered", _merged(reference, audits))
    for name, job in (("listed", scene.LISTED.ordered), ("no_waiting", scene.MIXED)):
        audit = run[f"ordered_{name}"]["audit"]
        yield from ge.under(f"ordered_{name}", audit_checks(reference, job, audit))
    expected = reference["listed"]
    found = run["ordered_listed"]["output"][: len(expected)]
    yield ge.equal("ordered_listed/output", found, expected, EXACT)
    yield ge.equal(
        "ordered_too_few_workgroups",
        run["ordered_too_few_workgroups"]["tally"][2],
        scene.PAST_ONE_WORKGROUP.length - scene.MOST_TURNS * scene.TILE,
        "all items behind the workgroup's last turn are reported as unread",
    )


def _timed(reference: ge.Reference, job: Job, case: ge.CaseResult) -> Iterator[ge.Check]:
    yield ge.all_of("copy", audit_checks(reference, scene.copy_job(job), case["copy"]))
    last = scene.copy_job(job).kept(job.copied_words - 1)
    yield ge.equal("copy/after_timing", case["time/copy/last"], last, EXACT)
    for name in case.comparison("time").variants[1:]:
        audited = job.ordered if name == "ordered" else job
        yield ge.all_of(name, audit_checks(reference, audited, case[name]))
        tally = [reference[job.name][0], 0, 0]
        yield ge.equal(f"{name}/after_timing", case[f"time/{name}/tally"], tally, EXACT)


def _speed(scale: ge.Scale, run: ge.Run, correctness: str) -> ge.Findings:
    """`correctness` is the first half of the answer."""
    timed = scene.timed_jobs(scale)
    times = {job.name: run[job.name].comparison("time") for job in timed}
    shares = {name: speedup(time, "compact", over="copy") for name, time in times.items()}
    ordered_shares = {name: speedup(time, "ordered", over="copy") for name, time in times.items()}
    name = timed[0].name
    headline, share, ordered_share = times[name], shares[name], ordered_shares[name]
    over_article = speedup(headline, "compact", over="atomic_per_item")
    of_copy = "speed over that of a copy of as many bytes"
    yield ge.Figure("ordered_share_of_copy", ordered_share, f"keeping the order: {of_copy}")
    yield ge.Figure("compaction_share_of_copy", share, f"in any order: {of_copy}")
    meaning = "in any order: speed over that of one atomic addition for each item"
    yield ge.Figure("compaction_over_atomic_per_item", over_article, meaning)
    yield ge.Figure("ordered_share_of_copy_by_job", ordered_shares, f"keeping the order: {of_copy}")
    yield ge.Figure("share_of_copy_by_job", shares, f"in any order: {of_copy}")
    yield ge.Figure("median_us", median_us(headline), MEDIAN_US)
    by_job = {name: median_us(time) for name, time in times.items()}
    yield ge.Figure("median_us_by_job", by_job, MEDIAN_US)
    # The quick job fits the cache, so its time is that of starting a kernel.
    if share and ordered_share and scale == "full" and not run.software:
        yield ge.Answer(
            f"{correctness} Keeping half of {timed[0].length:,} words in their order runs at"
            f" {ordered_share:.0%} of the speed of a copy, and in any order at {share:.0%}.",
            rests_on=[headline],
        )
    else:
        yield ge.Answer(f"{correctness} The speed shows only at full scale on a GPU.")


def judge_reference(reference: ge.Reference) -> ge.Findings:
    job = scene.HEADLINE[reference.scale]
    yield ge.close(
        "half_kept",
        reference[job.name][0],
        job.length * job.fraction,
        5 * np.sqrt(job.length * job.fraction * (1 - job.fraction)),
        "five standard deviations, which a binomial count exceeds under once in a million",
    )
    caption = "The first 256 items, those that pass the test, and the same packed in their order"
    yield ge.Picture("packing", caption, packing)
    yield ge.Answer(
        f"The reference keeps {reference[job.name][0]:,} of {job.length:,} words; a run must"
        " return exactly those."
    )
