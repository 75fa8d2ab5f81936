"""Fetches the tapes at the end of a visit."""

import time
from collections.abc import Callable

import numpy as np

from .... import api as ge
from ....evidence.record import GpuError, Recording
from ....program.recording import without_garbage_collection
from ..tab import Tab
from .assembly import Recorded, assemble

PAGE_FAILED = "the page failed in Chrome"

_CALLS_ARE_LOST = "a frame or a worker ended before it had handed over its calls"
_UNASKED_READBACKS = "own readbacks"
_POLL_MS = 10
# A shared worker cannot be asked, and hands over by itself.
_LATE_SECONDS = 1


@without_garbage_collection()
def collect(tab: Tab) -> Recorded:
    """Also makes the capture of a `CaptureReadbacks` step."""
    observer, walker, steps = tab.observer, tab.walker, tab.walkthrough.steps
    if observer.problems:
        return Recorded(Recording(obstacle=PAGE_FAILED))
    is_complete = _wait_for_tapes(tab)
    asked = next((step.name for step in steps if isinstance(step, ge.CaptureReadbacks)), "")
    tapes = [tape for tape in observer.tapes.values() if tape.pieces]
    obstacles = [tape.obstacle for tape in tapes if tape.obstacle]
    if obstacles or not is_complete:
        recorded = Recorded(Recording(obstacle=next(iter(obstacles), _CALLS_ARE_LOST)))
    else:
        recorded = assemble(tapes, walker.layouts, asked or _UNASKED_READBACKS)
    if asked and recorded.readbacks:
        walker.captures[asked] = np.frombuffer(recorded.readbacks, np.uint8)
        walker.read_from_gpu.append(asked)
    elif asked:
        cause = recorded.recording.obstacle or "it read only timestamps, or too much at once"
        message = f"the page's readbacks could not be captured: {cause}"
        observer.problems.append(GpuError("PageFailure", message))
    return recorded


def _wait_for_tapes(tab: Tab) -> bool:
    """Whether they are complete."""
    tapes, submitted = tab.observer.tapes, tab.observer.submissions_by_realm.items()
    sent = [answer for _, answer in tab.observer.ask_all("handOver")]

    def wait_until(holds: Callable[[], bool], seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not holds() and time.monotonic() < end:
            tab.page.wait_for_timeout(_POLL_MS)
        return holds()

    def have_arrived() -> bool:
        return all(tapes[realm].pieces >= count for realm, count in sent)

    def hold_all_work() -> bool:
        return all(tapes[realm].calls.count("submit") >= count for realm, count in submitted)

    arrived = wait_until(have_arrived, tab.walkthrough.patience)
    return arrived and wait_until(hold_all_work, _LATE_SECONDS)
