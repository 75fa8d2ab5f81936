"""All schedulers give the CPU's results; their timings then give the figures and the answer."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import MEDIAN_US, median_us, speedup
from .controls import BUGS
from .plots import draw_map, draw_sizes
from .scene import ARTICLE, LOSSLESS, MIRRORS, RAGGED, SCHEDULERS, SWEEP, Workload
from .winners import Cell, break_even


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    for name in SCHEDULERS:
        yield _close(f"article/{name}", run["article"][f"{name}_results"], reference["article"])
    for name, workload in (("article", ARTICLE), ("ragged", RAGGED)):
        audits = np.array([run[name][scheduler] for scheduler in SCHEDULERS])
        yield from ge.under(name, _audit_checks(reference, workload, audits, run[name]))
    timed, agreeing = [*MIRRORS[reference.scale], *SWEEP[reference.scale]], 0
    for workload in timed:
        found = list(_timed_checks(reference, workload, run[workload.name]))
        agreeing += all(check.passed for check in found)
        yield from ge.under(workload.name, found)
    for bug in BUGS:
        audits = run[bug.name]["tuned_queue"][None]
        yield bug.control(_audit_checks(reference, RAGGED, audits, run["ragged"]))
    correctness = (
        f"The schedulers agree with each other and with the CPU on {agreeing} of {len(timed)}"
        " timed workloads; which of them is fastest shows only on a GPU."
    )
    yield from speed_findings(reference.scale, run, correctness)


def _timed_checks(
    reference: ge.Reference, workload: Workload, case: ge.CaseResult
) -> Iterator[ge.Check]:
    schedulers = case.comparison("time").variants
    audits = np.array([case[name] for name in schedulers])
    yield from _audit_checks(reference, workload, audits, case)
    last = np.array([case[f"time/{name}/last"] for name in schedulers])
    yield _close("after_timing", last, reference[f"{workload.name},last"])


def _close(name: str, results: ge.Array, expected: ge.Array) -> ge.Check:
    reason = "the inputs are short binary fractions, and a division may be off by 2.5 ULP"
    return ge.close(name, results, expected, 2e-6, reason)


def _audit_checks(
    reference: ge.Reference, workload: Workload, audits: ge.Array, sound: ge.CaseResult
) -> Iterator[ge.Check]:
    """A row of `audits` holds one scheduler's checksums of all rays and of the sample."""
    yield ge.equal(
        "same_results",
        audits[:, 0],
        sound["megakernel"][0],
        "every ray's result, rounded to 2^-18, has the megakernel's checksum",
    )
    yield ge.equal(
        "sample",
        audits[:, 1],
        reference[workload.name],
        "some thousand evenly spaced rays have the CPU's checksum",
    )


def judge_reference(reference: ge.Reference) -> ge.Findings:
    by_reflections = np.bincount(reference["article"][:, 3].astype(int))
    yield ge.equal("article_rays", by_reflections, [8189, 4096, 4096], "the scene's closed form")
    timed = len(MIRRORS[reference.scale]) + len(SWEEP[reference.scale])
    yield ge.Answer(
        f"Five schedulers must agree on {timed} workloads; which of them is fastest"
        " shows only in a run on a GPU."
    )


def speed_findings(scale: ge.Scale, run: ge.Run, correctness: str) -> ge.Findings:
    """`correctness` is the answer where the times say nothing."""
    mirrors = {w: run[w.name].comparison("time") for w in MIRRORS[scale]}
    sweep = {w: run[w.name].comparison("time") for w in SWEEP[scale]}
    largest = MIRRORS[scale][-1]
    over_article = speedup(mirrors[largest], "tuned_queue", over="article_queue")
    times = {workload: median_us(time) for workload, time in (mirrors | sweep).items()}
    over_theirs = "speed over the article's queue, on the largest mirror scene"
    yield ge.Figure("tuned_over_article_queue", over_article, f"with 16-bit state: {over_theirs}")
    lossless = speedup(mirrors[largest], LOSSLESS, over="article_queue")
    yield ge.Figure("lossless_over_article_queue", lossless, f"with f32 state: {over_theirs}")
    yield ge.Figure("median_us", times[largest], f"{MEDIAN_US}, on the largest mirror scene")
    by_workload = {workload.name: medians for workload, medians in times.items()}
    yield ge.Figure("median_us_by_workload", by_workload, MEDIAN_US)
    cells = {w: cell for w, time in sweep.items() if (cell := Cell.of(time))}
    by_name = {workload.name: vars(cell) for workload, cell in cells.items()}
    yield ge.Figure("map", by_name, "the data of the plot of the fastest schedulers")
    megakernel = speedup(mirrors[largest], "megakernel", over="article_queue")
    if run.software or not (cells and over_article and lossless and megakernel):
        yield ge.Answer(correctness)
        return
    rule = break_even({workload: cell.queue_pays for workload, cell in cells.items()})
    wins = Counter(cell.fastest if cell.clear else "tie" for cell in cells.values())
    queue_wins = sum(cell.queue_pays for cell in cells.values())
    yield ge.Figure(
        "wins", dict(wins), "in how many synthetic workloads each is clearly the fastest"
    )
    yield ge.Figure("queue_beats_megakernel", queue_wins, "in so many synthetic workloads")
    answer = (
        f"On {largest.rays:,} mirror rays a tuned queue that loses no precision is {lossless:.1f}"
        f" times as fast as the source article's, and a plain megakernel {megakernel:.1f} times."
        f" With its state rounded to 16 bits, the queue beats that megakernel on {queue_wins} of"
        f" {len(cells)} synthetic workloads and is clearly the fastest of all on"
        f" {wins['tuned_queue']}."
    )
    if rule:
        meaning = "the idle work a bounce from which the queue pays, and the workloads that fit it"
        yield ge.Figure("break_even", {"idle_rounds": rule[0], "cells_right": rule[1]}, meaning)
        answer += (
            f" It pays once finished threads would wait through about {rule[0]:.0f} rounds of"
            " arithmetic for each bounce."
        )
    yield ge.Answer(answer, rests_on=[mirrors[largest]])
    by_size = {workload.rays: times[workload] for workload in mirrors}
    yield ge.Plot("sizes", "The mirror scene: median time a frame", partial(draw_sizes, by_size))
    yield ge.Plot(
        "map",
        "The fastest scheduler, or both in a tie. The numbers are the tuned queue's speed over the"
        " megakernel's with its 95% interval, in bold where the queue pays.",
        partial(draw_map, cells),
        size=(5, 9.6),
    )
