"""Takes the steps of a walkthrough on an open page."""

import re
import time
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np
from playwright.sync_api import Download, Error, Page

from ... import api as ge
from ...api.page_comparisons import PageComparison
from ...api.walkthrough import AdvanceFrames, GpuCapture, PageAction, PageInput
from ...errors import unknown
from ...evidence.arrays import Arrays
from ...evidence.record import NO_SUBMISSION
from .captures import Unreadable, find_resources, read_resource, typed_array
from .clock import RealClock, VirtualClock
from .inputs import Stopped, operate
from .observer import Observer
from .recording.tapes import Layout
from .screenshots import element_screenshot

Found = TypeVar("Found")

_LATE_ERRORS_MS = 20
_FRAMES_TO_REDRAW = 2
_QUOTED_CHARACTERS = 400
_IS_UNCOVERED = """(control) => {
  control.scrollIntoViewIfNeeded();
  const {x, y, width, height} = control.getClientRects()[0];
  return control.contains(control.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}"""


class Walker:
    def __init__(self, page: Page, walkthrough: ge.Walkthrough, observer: Observer) -> None:
        self._page, self._walkthrough, self._observer = page, walkthrough, observer
        self.clock = RealClock(page, observer)
        if not walkthrough.timed:
            self.clock = VirtualClock(page, observer, walkthrough.patience)
        self._frames_at_action = 0
        self._downloads: list[Download] = []
        self._downloaded: dict[bytes, str] = {}
        self.captures: Arrays = {}
        self.layouts: dict[str, Layout] = {}
        self.read_from_gpu: list[str] = []
        self.infinities: list[str] = []
        self.opaque: list[str] = []
        page.on("download", lambda download: self._downloads.append(download))

    def witness(self, method: str, argument: object = None) -> Any:
        return self._page.evaluate(f"(value) => gpuEvidenceWitness.{method}(value)", argument)

    def take(self, step: ge.PageStep, following: Sequence[ge.PageStep]) -> None:
        if isinstance(step, PageInput):
            # What the page writes until the control is usable belongs to the step before.
            self.clock.rest()
            if step.selector:
                self._wait_for_control(step.selector)
            if isinstance(step, ge.Click):
                self._wait_until_uncovered(step.selector)
            self._before_action(following)
            operate(self._page, self.clock, step)
            self.clock.stir()
        match step:
            case AdvanceFrames(count):
                self._advance(count, following)
            case ge.ComparePages() | ge.CompareCalls():
                self._call_untimed(step, following)
            case ge.WaitForText(selector, text):
                self._wait_for_text(selector, text)
            case ge.WaitUntil(expression):
                self.wait(
                    lambda: self.witness("freshJson", _truth(expression)) == "true",
                    f"{expression} did not turn from false to true",
                )
            case ge.CaptureText(name, selector):
                text = self.wait(
                    lambda: self.witness("newText", selector), f"{selector} got no new text"
                )
                self._save(name, text.encode())
            case ge.CaptureValue(name, expression):
                value = self.wait(
                    lambda: self.witness("freshJson", expression), f"{expression} got no new value"
                )
                self._save(name, value.encode())
            case ge.CaptureCall():
                self._before_action(following)
                self._call(step)
                self.clock.stir()
            case ge.CaptureDownload():
                self._download(step)
            case ge.CaptureScreenshot(name, selector):
                self._wait_for_work(following)
                shown = self._page.locator(selector).first
                self.wait(shown.is_visible, f"{selector} did not become visible")
                self.captures[name] = element_screenshot(self._page, selector)
            case ge.CaptureBuffer() | ge.CaptureTexture() | ge.CaptureCanvas():
                self._wait_for_work(following)
                self._read_from_gpu(step)
            case ge.CaptureReadbacks():
                self._wait_for_work(following)
                self.wait(
                    lambda: any(count for _, count in self._observer.ask_all("bytesRead")),
                    "the page read nothing back from the GPU",
                )

    def check_page(self) -> None:
        """Stops at the first sign of failure, quoting the page."""
        if self._observer.problems:
            raise Stopped
        for selector, pattern in (self._walkthrough.fails_on or {}).items():
            for line, _ in self.witness("linesSinceLoad", selector):
                if re.search(pattern, line):
                    raise Stopped(f"the page says in {selector}: {line[:_QUOTED_CHARACTERS]}")

    def finish(self) -> None:
        self.clock.rest()
        self._settle()
        self.check_page()
        if blind := self.witness("neverSeen"):
            raise Stopped(f"fails_on names {', '.join(blind)}, which the page never had")

    def _advance(self, count: int, following: Sequence[ge.PageStep]) -> None:
        """The count starts with the frame in which the page first submits work."""
        self.clock.rest()
        before = self.clock.frames
        self._wait_for_first_work(following)
        for _ in range(count - (self.clock.frames > before)):
            self.clock.advance()
            self.check_page()
        self.clock.rest()

    def _settle(self) -> None:
        self._observer.ask_all("settle")
        self._page.wait_for_timeout(_LATE_ERRORS_MS)

    def _wait_for_work(self, following: Sequence[ge.PageStep]) -> None:
        self.clock.rest()
        self._wait_for_first_work(following)
        counts_frames = any(isinstance(step, AdvanceFrames) for step in self._walkthrough.steps)
        if not counts_frames and self.clock.frames == self._frames_at_action:
            for _ in range(_FRAMES_TO_REDRAW):
                self.clock.advance()
        self.clock.rest()
        self._settle()

    def _wait_for_first_work(self, following: Sequence[ge.PageStep]) -> None:
        """A page that is slow to start must not be captured blank."""
        may_start_later = any(map(_may_start_work, following))
        if not (may_start_later or self._observer.expects(NO_SUBMISSION)):
            self.wait(lambda: self._observer.work.submissions, "no work reached the GPU")

    def _call(self, step: ge.CaptureCall) -> None:
        self.wait(
            lambda: self.witness("startCall", [step.name, step.expression]), "no call was made"
        )
        outcome = self.wait(lambda: self.witness("callOutcome"), f"{step.expression} did not end")
        if "thrown" in outcome:
            raise Stopped(f"{step.expression} threw {outcome['thrown']}")
        arrays = [typed_array(packed) for packed in outcome["arrays"]]
        if "json" not in outcome:
            named = {step.name: arrays[0]}
        else:
            named = {f"{step.name}.{n}": array for n, array in enumerate(arrays)}
            self._save(step.name, outcome["json"].encode())
        self.captures |= named
        if step.infinities:
            self.infinities += named

    def _call_untimed(self, step: PageComparison, following: Sequence[ge.PageStep]) -> None:
        """The timing has tabs of its own. Here each call is made once, for its errors."""
        for call in dict.fromkeys(filter(None, map(step.call_of, step.variants))):
            self.take(ge.CaptureCall(step.name, f"void await ({call}\n)"), following)
            del self.captures[step.name]

    def _read_from_gpu(self, step: GpuCapture) -> None:
        kind = "Buffer" if isinstance(step, ge.CaptureBuffer) else "Texture"
        if isinstance(step, ge.CaptureCanvas):
            what = f"the canvas {step.selector!r}"
        else:
            what = f"the {kind.lower()} {step.label!r}"

        def complaint() -> str:
            if isinstance(step, ge.CaptureCanvas):
                return f"WebGPU drew into no canvas that {step.selector!r} selects"
            labels = [label for _, some in self._observer.ask_all("labels", kind) for label in some]
            if step.label in labels:
                return f"{what} is destroyed or stays mapped, and was not to be had"
            return f"{unknown(kind.lower(), step.label, labels)} None came"

        found = self.wait(lambda: find_resources(self._observer, step), complaint)
        index = step.index or 0
        if (step.index is None and len(found) > 1) or not -len(found) <= index < len(found):
            raise Stopped(f"the page has {what} {len(found)} times; choose one with index=")
        try:
            self.captures[step.name], self.layouts[step.name] = read_resource(found[index], step)
        except (Unreadable, Error) as error:
            raise Stopped(f"{what} cannot be read: {error}") from None
        self.read_from_gpu.append(step.name)
        if found[index].described["opaque"]:
            self.opaque.append(step.name)
        if step.infinities:
            self.infinities.append(step.name)

    def _before_action(self, following: Sequence[ge.PageStep]) -> None:
        watched = takewhile(lambda step: not isinstance(step, PageAction), following)
        expressions = [
            _truth(step.expression) if isinstance(step, ge.WaitUntil) else step.expression
            for step in watched
            if isinstance(step, ge.WaitUntil | ge.CaptureValue)
        ]
        self.witness("beforeAction", expressions)
        self._frames_at_action = self.clock.frames

    def _wait_for_control(self, selector: str) -> None:
        control = self._page.locator(selector).first
        self.wait(
            lambda: control.is_visible() and control.is_enabled(),
            f"{selector} did not become visible and enabled",
        )

    def _wait_until_uncovered(self, selector: str) -> None:
        """A loading screen goes away only as time passes. Playwright has the last word."""
        control, go_on = self._page.locator(selector).first, self.clock.waiting()
        end = time.monotonic() + self._walkthrough.patience / 2
        while not control.evaluate(_IS_UNCOVERED) and time.monotonic() < end:
            go_on()

    def _wait_for_text(self, selector: str, wanted: str) -> None:
        def written() -> bool:
            lines = self.witness("newLines", selector)
            return bool(lines) and wanted in " ".join(added for _, added in lines)

        self.wait(written, f"{selector} got no new text" + (f" with {wanted!r}" if wanted else ""))

    def _download(self, step: ge.CaptureDownload) -> None:
        self._wait_for_control(step.selector)
        self._downloads.clear()
        self._page.click(step.selector)
        download = self.wait(lambda: self._downloads, f"{step.selector} started no download")[0]
        data = download.path().read_bytes()
        if data in self._downloaded and not step.may_repeat:
            raise Stopped(f"{step.name} is the same file as {self._downloaded[data]}: it is stale")
        self._downloaded[data] = step.name
        self._save(step.name, data)

    def wait(self, look: Callable[[], Found], complaint: str | Callable[[], str]) -> Found:
        patience = self._walkthrough.patience
        end, go_on = time.monotonic() + patience, self.clock.waiting()
        while True:
            found = look()
            self.check_page()
            if found:
                return found
            if time.monotonic() > end:
                self._settle()
                if callable(complaint):
                    complaint = complaint()
                if thrown := self.witness("state")["lastException"]:
                    complaint = f"{thrown}, so {complaint}"
                shown = self._page.inner_text("body")[-_QUOTED_CHARACTERS:]
                raise Stopped(f"{complaint} within {patience:g} s. The page ends with: {shown}")
            go_on()

    def _save(self, name: str, data: bytes) -> None:
        self.captures[name] = np.frombuffer(data, np.uint8)


def _may_start_work(step: ge.PageStep) -> bool:
    if isinstance(step, PageComparison):
        return any(map(step.call_of, step.variants))
    return isinstance(step, PageAction | ge.CaptureDownload)


def _truth(expression: str) -> str:
    return f"((v) => v instanceof Promise ? v.then(Boolean) : Boolean(v))({expression})"
