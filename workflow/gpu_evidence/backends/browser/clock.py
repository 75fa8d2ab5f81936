"""Advances the virtual clock of a page, its frames and its workers, whenever they are at rest."""

import time
from collections.abc import Callable

from playwright.sync_api import Page, Request

from .observer import Observer

FRAME_MS = 1000 / 60

_POLL_MS = 15
_LONGEST_LOAD_SECONDS = 5
# The page itself knows when a `fetch` has ended; the browser does not if its body is left unread.
_LOADED_UNSEEN = ("script", "stylesheet", "image", "font", "document")
_SHARE_OF_PATIENCE = 1 / 3


class RealClock:
    """For a page that times itself."""

    frames = 0
    """How many have been advanced."""

    def __init__(self, page: Page, observer: Observer) -> None:
        self._page, self._observer = page, observer

    def advance(self) -> None:
        self._page.evaluate("new Promise(requestAnimationFrame)")
        self.frames += 1

    def rest(self) -> None:
        """Lets the page finish what it is loading."""

    def stir(self) -> None:
        """Says that the driver has acted on the page."""

    def waiting(self) -> Callable[[], None]:
        """What to call for as long as something that is waited for has not happened."""
        return lambda: self._page.wait_for_timeout(_POLL_MS)


class VirtualClock(RealClock):
    def __init__(self, page: Page, observer: Observer, patience: float) -> None:
        super().__init__(page, observer)
        self._longest = _SHARE_OF_PATIENCE * patience
        self._loading: dict[Request, float] = {}
        self._stirred, self._restless = True, False
        page.context.on("request", self._began)
        page.context.on("requestfinished", self._ended)
        page.context.on("requestfailed", self._ended)
        session = page.context.new_cdp_session(page)
        session.send("Animation.enable")
        session.send("Animation.setPlaybackRate", {"playbackRate": 0})

    def advance(self) -> None:
        self.rest()
        self._pass(FRAME_MS)

    def rest(self) -> None:
        end = time.monotonic() + (0 if self._restless else self._longest)
        while not self._is_at_rest():
            if time.monotonic() > end:
                # It keeps itself busy, as a loop that awaits the GPU does.
                self._restless = True
                return
        self._restless = False

    def stir(self) -> None:
        self._stirred = True

    def waiting(self) -> Callable[[], None]:
        """A frame passes only if the page was at rest when the caller last looked at it."""
        start, passed_ms, rested = time.monotonic(), 0.0, False

        def go_on() -> None:
            nonlocal passed_ms, rested
            waited = time.monotonic() - start
            lag_ms = 1000 * waited - passed_ms
            # Frames that are slow to draw must not keep a timer from ending within the patience.
            hurried = waited > self._longest or self._restless
            if rested or hurried:
                # Never ahead of real time: a timeout of the page's may guard work that we miss.
                self._page.wait_for_timeout(max(FRAME_MS - lag_ms, 0))
                step_ms = max(lag_ms, FRAME_MS) if hurried else FRAME_MS
                self._pass(step_ms)
                passed_ms += step_ms
            rested = self._is_at_rest()

        return go_on

    def _pass(self, milliseconds: float) -> None:
        self._observer.ask_all("advance", milliseconds)
        self.frames += 1

    def _is_at_rest(self) -> bool:
        repaint, self._stirred = self._stirred, False
        states = {state for _, state in self._observer.ask_all("rest", _POLL_MS, repaint)}
        oldest = time.monotonic() - _LONGEST_LOAD_SECONDS
        loading = any(
            began > oldest and request.url not in self._observer.shared_workers
            for request, began in self._loading.items()
        )
        return states <= {"still"} and not (loading or self._stirred)

    def _began(self, request: Request) -> None:
        if request.resource_type in _LOADED_UNSEEN:
            self._loading[request] = time.monotonic()

    def _ended(self, request: Request) -> None:
        if self._loading.pop(request, None):
            self.stir()
