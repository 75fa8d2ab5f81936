"""Accepts every readback of a run, then reports its faults and its times."""

import numpy as np

import gpu_evidence.api as ge

from .acceptance import CHECKS, Readback, accept
from .article import protocol_findings
from .batches import batched_timings, queue_ratios, queue_verdict
from .controls import judge_controls
from .scene import CONDITIONS, MEASURED, MODES, RAYS, as_image, display


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    by_article = {"scan": "scan", "queue": "queue", "last": MEASURED[-1]}
    modes = by_article | {f"batched/{mode}": mode for mode in MODES}
    readbacks = {(c, name): Readback.of(run[c], f"{name}/") for c in CONDITIONS for name in modes}
    for condition in CONDITIONS:
        accepted = [
            list(ge.under(name, accept(reference, readbacks[condition, name], mode)))
            for name, mode in modes.items()
        ]
        for check, results in zip(CHECKS, zip(*accepted, strict=True), strict=True):
            yield ge.all_of(f"{condition}/{check}", results)
    yield from ge.under("recovery", accept(reference, Readback.of(run["recovery"]), "queue"))

    checked = [readback for (_, name), readback in readbacks.items() if name in by_article]
    queued = [readbacks[condition, "queue"] for condition in CONDITIONS]
    ids = [readback.queue[: len(reference["survivors"])] for readback in queued]
    error = max(readback.largest_error(reference) for readback in readbacks.values())
    yield ge.Figure("readbacks_checked", len(checked))
    yield ge.Figure("rays_checked", sum(len(readback.results[:RAYS]) for readback in checked))
    yield ge.Figure("counters_normal", queued[0].counts)
    yield ge.Figure("max_error", error)
    yield ge.Figure("queues_ascending", sum(np.array_equal(q, np.sort(q)) for q in ids))
    yield ge.Picture("image", "The queue's image", lambda: display(as_image(queued[0].results)))
    faults = list(judge_controls(reference, run))
    yield from faults
    yield from protocol_findings({name: run[name].samples("protocol") for name in CONDITIONS})
    yield from _conclusion(run, error, [f for f in faults if isinstance(f, ge.Control)])


def _conclusion(run: ge.Run, error: float, controls: list[ge.Control]) -> ge.Findings:
    timings = batched_timings(run)
    ratios = queue_ratios(timings)
    yield ge.Figure("queue_over_scan", ratios and {"least": min(ratios), "most": max(ratios)})
    failed = [{check.name for check in control.checks if not check.passed} for control in controls]
    rejected = [names for names in failed if names]
    invisible = sum("values" not in names for names in rejected)
    agreement = f"to within {error:.1e}" if error else "exactly"
    speed = f"The queue is {queue_verdict(timings)}."
    if run.software:
        speed = "A software adapter cannot say which is faster on a GPU."
    yield ge.Answer(
        f"Scan and queue give the reference image {agreement}. {len(rejected)} of {len(controls)} "
        f"faults are caught, {invisible} of them behind a perfect picture. {speed}"
    )
