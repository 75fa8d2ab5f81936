"""Hears what the windows, frames and workers of an existing page report, and asks them."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

import msgspec
from playwright.sync_api import BrowserContext, ConsoleMessage, Error, Frame, Response, Worker

from ...evidence.record import Adapter, GpuError, GpuWork
from .injection import MARKER
from .recording.tapes import Piece, Tape

Realm = Frame | Worker

_CONSOLE_LINES = 50


class _Work(msgspec.Struct, rename="camel"):
    submissions: int
    compute_passes: int
    render_passes: int


class _Report(msgspec.Struct):
    realm: str
    adapter: Adapter | None = None
    error: GpuError | None = None
    work: _Work | None = None
    driven: bool = False
    shared: str = ""
    tape: Piece | None = None


def ask(realm: Realm, command: str, *arguments: object) -> Any:
    """Calls one of the `commands` of the injected script."""
    return realm.evaluate(f"(given) => globalThis.gpuEvidence?.{command}(given)", list(arguments))


class Observer:
    def __init__(self, context: BrowserContext, expected_errors: Sequence[str]) -> None:
        self._context, self._patterns = context, expected_errors
        self._work: dict[str, _Work] = {}
        self._workers_that_draw: list[Worker] = []
        self.tapes: dict[str, Tape] = defaultdict(Tape)
        self.adapters: list[Adapter] = []
        self.shared_workers: set[str] = set()
        """Their addresses. The browser never says that one of them has loaded."""
        self.problems: list[GpuError] = []
        self.expected: list[GpuError] = []
        self.console: deque[str] = deque(maxlen=_CONSOLE_LINES)
        context.on("console", self._hear)
        context.on("response", self._answered)
        context.on("weberror", lambda e: self.note(GpuError("UncaughtError", e.error.message)))

    def expects(self, error: GpuError) -> bool:
        return any(re.search(p, f"{error.kind}: {error.message}") for p in self._patterns)

    def note(self, error: GpuError) -> None:
        noted = self.expected if self.expects(error) else self.problems
        if error not in noted:
            noted.append(error)

    @property
    def work(self) -> GpuWork:
        counts = self._work.values()
        return GpuWork(
            submissions=sum(work.submissions for work in counts),
            compute_passes=sum(work.compute_passes for work in counts),
            render_passes=sum(work.render_passes for work in counts),
        )

    @property
    def submissions_by_realm(self) -> dict[str, int]:
        return {realm: work.submissions for realm, work in self._work.items()}

    @property
    def frames(self) -> list[Frame]:
        return [frame for page in self._context.pages for frame in page.frames if frame.url]

    def ask_all(self, command: str, *arguments: object) -> list[tuple[Realm, Any]]:
        """Workers that do not draw are left alone: one of a thread pool may never answer."""
        realms: list[Realm] = [*self.frames, *self._workers_that_draw]
        answers = []
        for realm in realms:
            try:
                answer = ask(realm, command, *arguments)
            except Error:
                continue  # It has ended, or has gone to another address.
            if answer is not None:
                answers.append((realm, answer))
        return answers

    def _hear(self, message: ConsoleMessage) -> None:
        if not message.text.startswith(MARKER):
            if not message.location["url"].endswith("/favicon.ico"):
                self.console.append(f"{message.type}: {message.text}")
            return
        report = msgspec.json.decode(message.text.removeprefix(MARKER), type=_Report)
        if report.adapter:
            self.adapters.append(report.adapter)
        draws = report.adapter or report.driven
        if draws and message.worker and message.worker not in self._workers_that_draw:
            self._workers_that_draw.append(message.worker)
        if report.shared:
            self.shared_workers.add(report.shared)
        if report.error:
            self.note(report.error)
        if report.tape:
            self.tapes[report.realm].add(report.tape)
        if report.work:
            self._work[report.realm] = report.work

    def _answered(self, response: Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            self.note(GpuError("RequestFailed", f"{response.url}: {response.status}"))
