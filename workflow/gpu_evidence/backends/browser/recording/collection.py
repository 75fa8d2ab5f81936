"""Fetches the tapes at the end of a visit."""

import time

import numpy as np

from .... import api as ge
from ....evidence.record import GpuError
from ....program.recording import without_garbage_collection
from ..tab import Tab
from .assembly import Recorded, assemble

_UNASKED_READBACKS = "own readbacks"
_POLL_MS = 10
# A shared worker cannot be asked, and hands over by itself.
_LATE_SECONDS = 0.5


@without_garbage_collection()
def collect(tab: Tab) -> Recorded:
    """Also makes the capture of a `CaptureReadbacks` step."""
    observer, walker, steps = tab.observer, tab.walker, tab.walkthrough.steps
    if observer.problems:
        return assemble([], {}, "", 0)
    submissions = observer.work.submissions
    _wait_for_tapes(tab, submissions)
    asked = next((step.name for step in steps if isinstance(step, ge.CaptureReadbacks)), "")
    tapes = [tape for tape in observer.tapes.values() if tape.pieces]
    recorded = assemble(tapes, walker.layouts, asked or _UNASKED_READBACKS, submissions)
    if asked and recorded.readbacks:
        walker.captures[asked] = np.frombuffer(recorded.readbacks, np.uint8)
        walker.read_from_gpu.append(asked)
    elif asked:
        cause = recorded.recording.obstacle or "it read only timestamps, or too much at once"
        message = f"the page's readbacks could not be captured: {cause}"
        observer.problems.append(GpuError("PageFailure", message))
    return recorded


def _wait_for_tapes(tab: Tab, submissions: int) -> None:
    tapes = tab.observer.tapes
    sent = dict(answer for _, answer in tab.observer.ask_all("handOver"))
    while any(tapes[realm].pieces < count for realm, count in sent.items()):
        tab.page.wait_for_timeout(_POLL_MS)
    end = time.monotonic() + _LATE_SECONDS
    while sum(tape.calls.count("submit") for tape in tapes.values()) < submissions:
        if time.monotonic() > end:
            return
        tab.page.wait_for_timeout(_POLL_MS)
