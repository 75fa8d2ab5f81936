"""Measures a program as a reader would: opens its page and presses Run."""

from contextlib import ExitStack

import msgspec
from playwright.sync_api import Error, Page

from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.download import parse_download
from ...evidence.record import Adapter, Record
from ...paths import LIBRARY
from ...pipeline.settings import Settings
from .. import machine
from ..assignment import Announce, Assignment, Probed
from .existing import measure_existing_page
from .launch import launch
from .reuse import close_kept_browser, keep_browser, open_browser
from .screenshots import canvas_screenshot
from .server import serving

# Playwright's own waits look only twice a second, and the machine would idle in between.
_STATE_ONCE_SETTLED = """() => new Promise((resolve) => {
  const look = () => document.body.dataset.state !== "busy" && resolve(document.body.dataset.state);
  new MutationObserver(look).observe(document.body, { attributes: true });
  look();
})"""
_ASK_THE_PAGE = """async () => {
  const { identity, timestamps } = await (await import("./player/device.js")).Device.open([]);
  return [identity, timestamps];
}"""


def measure(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    if assignment.program is None:
        return measure_existing_page(assignment)
    settings = assignment.settings
    posted: list[bytes] = []
    screenshots: Arrays = {}
    faults: list[str] = []

    def collect(data: bytes) -> bytes:
        posted.append(data)
        return b"null"

    def screenshot(name: str, canvas: str) -> None:
        screenshots[name] = canvas_screenshot(page, f"canvas[data-number='{canvas}']")

    isolated = settings.clock == "fine"
    with (
        serving(assignment.page, collect, isolated=isolated) as address,
        ExitStack() as running,
    ):
        chrome = open_browser(settings, running)
        # A new page has a context, and so a renderer, a device and caches, of its own.
        page = chrome.browser.new_page(viewport={"width": 1280, "height": 1024})
        # The supervisor keeps the deadline; a stuck shader stops the page's timers.
        page.set_default_timeout(0)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.expose_function("driverScreenshot", screenshot)
        page.expose_function("driverCase", lambda name: announce(name))
        page.goto(address)
        _settle(page)
        page.get_by_role("button", name="Run", exact=True).dispatch_event("click")
        _settle(page)
        if faults or len(posted) != 1:
            raise SetupError(f"the page failed: {'; '.join(faults) or 'it sent no record'}")
        record, arrays = parse_download(posted[0], "the page's record")
        record.adapter = chrome.confirm(record.adapter)
        record.backend, record.clock = assignment.backend, settings.clock
        record.versions = chrome.versions
        # Chrome remembers a lost device, and may hold it against later pages.
        if assignment.stay_open and not any(case.errors for case in record.cases):
            page.close()
            keep_browser(chrome, settings, running)
    return record, arrays | screenshots


def close() -> None:
    close_kept_browser()


def probe(settings: Settings) -> list[Probed]:
    with serving(LIBRARY / "page") as address, launch(settings) as chrome:
        page = chrome.browser.new_page()
        page.goto(f"{address}/index.html")
        try:
            identity, timestamps = page.evaluate(_ASK_THE_PAGE)
        except Error as error:
            cause = error.message.splitlines()[0]
            raise SetupError(f"{cause} {machine.INSTALL_BROWSER}") from None
        adapter = msgspec.convert(identity, Adapter)
        chrome.confirm(adapter)
        return [Probed(adapter, timestamps, f"Chrome {chrome.browser.version}")]


def _settle(page: Page) -> None:
    if page.evaluate(_STATE_ONCE_SETTLED) == "failed":
        raise SetupError(f"the page says: {page.locator('#status').inner_text()}")
