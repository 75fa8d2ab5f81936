"""What recording adds to a frame of 1,500 WebGPU calls, and how that grows with the frames."""

import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.launch import launch
from gpu_evidence.backends.browser.recording.collection import collect
from gpu_evidence.backends.browser.recording.tapes import LIMITS
from gpu_evidence.backends.browser.tab import Tab, opened
from gpu_evidence.pipeline.settings import Settings

SITE = {
    "index.html": b"<script type=module src=recording.js></script>",
    "recording.js": Path(__file__).with_suffix(".js").read_bytes(),
}
# The virtual clock would add to both sides.
WALKTHROUGH = ge.Walkthrough(folder="site", steps=[], timed=True)
ROUNDS, FRAMES_IN_A_ROUND, WARM_UPS = 12, 40, 3


def ready(stack: ExitStack, browser: Browser, *, recorded: bool) -> Tab:
    limits = LIMITS if recorded else None
    tab = stack.enter_context(opened(browser, SITE, WALKTHROUGH, recording=limits))
    tab.page.wait_for_function("window.drawFrames")
    return tab


def frame_ms(tab: Tab, frames: int, *, writes: bool) -> float:
    """The CPU time of the page's thread, as a mean, so that garbage collection counts."""
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Performance.enable")

    def seconds() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    start = seconds()
    tab.page.evaluate("([count, writes]) => drawFrames(count, writes)", [frames, writes])
    spent = seconds() - start
    session.detach()
    return 1000 * spent / frames


def overhead(browser: Browser, *, writes: bool) -> None:
    with ExitStack() as stack:
        tabs = [ready(stack, browser, recorded=recorded) for recorded in (False, True)]
        rounds = [
            [frame_ms(tab, FRAMES_IN_A_ROUND, writes=writes) for tab in tabs]
            for _ in range(WARM_UPS + ROUNDS)
        ][WARM_UPS:]
    plain, recorded = map(statistics.median, zip(*rounds, strict=True))
    low, ratio, high = statistics.quantiles((b / a for a, b in rounds), n=4)
    kind = "a write for each draw" if writes else "draws alone"
    print(
        f"{kind}: {recorded:.3f} ms against {plain:.3f}; "
        f"{ratio:.2f} times ({low:.2f} to {high:.2f})"
    )


def growth(browser: Browser, frames: int) -> None:
    with ExitStack() as stack:
        tab = ready(stack, browser, recorded=True)
        each = frame_ms(tab, frames, writes=True)
        tab.walker.finish()
        start = time.perf_counter()
        recording = collect(tab).recording
        seconds = time.perf_counter() - start
    assert not recording.obstacle
    print(
        f"{frames} frames, {recording.calls} calls: {each:.3f} ms a frame; then {seconds:.2f} s "
        f"to make {recording.size / 1e6:.2f} MB of them"
    )


def main() -> None:
    with launch(Settings(adapter="software")) as chrome:
        for writes in (True, False):
            overhead(chrome.browser, writes=writes)
        for frames in (6, 60, 600):
            growth(chrome.browser, frames)


if __name__ == "__main__":
    main()
