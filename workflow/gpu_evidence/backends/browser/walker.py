"""Takes the steps of a walkthrough on an open page."""

import re
import time
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np
from playwright.sync_api import Download, Page

from ... import api as ge
from ...evidence.arrays import Arrays
from ...evidence.record import GpuError
from .screenshots import decode_png

Found = TypeVar("Found")

_POLL_MS = 15
_QUOTED_CHARACTERS = 400


class Stopped(Exception):
    """The page failed. That is a result, not an error of the machine."""


class Walker:
    def __init__(self, page: Page, walkthrough: ge.Walkthrough, problems: list[GpuError]) -> None:
        self._page, self._walkthrough, self._problems = page, walkthrough, problems
        self._downloads: list[Download] = []
        self._downloaded: dict[bytes, str] = {}
        self.captures: Arrays = {}
        page.on("download", lambda download: self._downloads.append(download))

    def witness(self, method: str, argument: object = None) -> Any:
        return self._page.evaluate(f"(value) => gpuEvidenceWitness.{method}(value)", argument)

    def take(self, step: ge.PageStep, following: Sequence[ge.PageStep]) -> None:
        match step:
            case ge.Click(selector):
                self._before_action(selector, following)
                self._page.click(selector)
            case ge.Select(selector, option):
                self._before_action(selector, following)
                self._page.select_option(selector, option)
            case ge.WaitForText(selector, text):
                self._fresh_text(selector, text)
            case ge.WaitUntil(expression):
                self._wait(
                    lambda: self.witness("freshJson", _truth(expression)) == "true",
                    f"{expression} did not turn from false to true",
                )
            case ge.CaptureText(name, selector):
                self._save(name, self._fresh_text(selector, "").encode())
            case ge.CaptureValue(name, expression):
                value = self._wait(
                    lambda: self.witness("freshJson", expression), f"{expression} got no new value"
                )
                self._save(name, value.encode())
            case ge.CaptureDownload():
                self._download(step)
            case ge.CaptureScreenshot(name, selector):
                self.witness("settle")
                self.captures[name] = decode_png(self._page.locator(selector).screenshot())

    def check_page(self) -> None:
        """Stops at the first sign of failure, quoting the page."""
        if self._problems or self.witness("state")["errors"]:
            raise Stopped
        for selector, pattern in (self._walkthrough.fails_on or {}).items():
            for line, _ in self.witness("linesSinceLoad", selector):
                if re.search(pattern, line):
                    raise Stopped(f"the page says in {selector}: {line[:_QUOTED_CHARACTERS]}")

    def finish(self) -> None:
        self.witness("settle")
        self.check_page()
        if blind := self.witness("neverSeen"):
            raise Stopped(f"fails_on names {', '.join(blind)}, which the page never had")

    def _before_action(self, selector: str, following: Sequence[ge.PageStep]) -> None:
        # What the page writes until the control is usable belongs to the step before.
        self._wait_for_control(selector)
        watched = takewhile(lambda step: not isinstance(step, ge.Click | ge.Select), following)
        expressions = [
            _truth(step.expression) if isinstance(step, ge.WaitUntil) else step.expression
            for step in watched
            if isinstance(step, ge.WaitUntil | ge.CaptureValue)
        ]
        self.witness("beforeAction", expressions)

    def _wait_for_control(self, selector: str) -> None:
        control = self._page.locator(selector).first
        self._wait(
            lambda: control.is_visible() and control.is_enabled(),
            f"{selector} did not become visible and enabled",
        )

    def _fresh_text(self, selector: str, wanted: str) -> str:
        def written() -> str:
            lines = self.witness("newLines", selector)
            found = wanted in " ".join(added for _, added in lines)
            return "\n".join(whole for whole, _ in lines) if found else ""

        return self._wait(
            written, f"{selector} got no new text" + f" with {wanted!r}" * bool(wanted)
        )

    def _download(self, step: ge.CaptureDownload) -> None:
        self._wait_for_control(step.selector)
        self._downloads.clear()
        self._page.click(step.selector)
        download = self._wait(lambda: self._downloads, f"{step.selector} started no download")[0]
        data = download.path().read_bytes()
        if data in self._downloaded and not step.may_repeat:
            raise Stopped(f"{step.name} is the same file as {self._downloaded[data]}: it is stale")
        self._downloaded[data] = step.name
        self._save(step.name, data)

    def _wait(self, look: Callable[[], Found], complaint: str) -> Found:
        patience = self._walkthrough.patience
        end = time.monotonic() + patience
        while True:
            found = look()
            self.check_page()
            if found:
                return found
            if time.monotonic() > end:
                if thrown := self.witness("state")["lastException"]:
                    complaint = f"{thrown}, so {complaint}"
                shown = self._page.inner_text("body")[-_QUOTED_CHARACTERS:]
                raise Stopped(f"{complaint} within {patience:g} s. The page ends with: {shown}")
            self._page.wait_for_timeout(_POLL_MS)

    def _save(self, name: str, data: bytes) -> None:
        self.captures[name] = np.frombuffer(data, np.uint8)


def _truth(expression: str) -> str:
    return f"Boolean({expression})"
