"""What the batched comparisons say about the queue, on the GPU or in NumPy."""

from collections import Counter

import gpu_evidence.api as ge

from .scene import CONDITIONS, MODES


def batched_timings(run: ge.Run) -> list[ge.Timing]:
    return [run[name].comparison("batched").timing(*MODES) for name in CONDITIONS]


def queue_ratios(timings: list[ge.Timing]) -> list[float]:
    return [timing.ratio for timing in timings if timing.ratio]


def queue_verdict(timings: list[ge.Timing]) -> str:
    """Completes "The queue is ..."."""
    wording = {"same": "as fast as the scan", "inconclusive": "not clearly faster or slower"}
    verdicts = Counter(wording.get(t.verdict, t.verdict) for t in timings).most_common()
    counted = " and ".join(f"{verdict} in {count}" for verdict, count in verdicts)
    ratios = queue_ratios(timings)
    size = f", at {min(ratios):.3f} to {max(ratios):.3f} times the scan's time" if ratios else ""
    return f"{counted} of the {len(timings)} conditions{size}"
