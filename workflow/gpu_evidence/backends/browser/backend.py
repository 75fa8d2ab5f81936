"""Measures a plan as a reader would: opens its page and presses Run."""

import io
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from ...api import Array
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.download import parse_download
from ...evidence.record import Record
from ...pipeline.settings import Settings
from .launch import launch
from .server import serving

_SETTLED = "body:not([data-state=busy])"


def measure_in_chrome(folder: Path, settings: Settings) -> tuple[Record, Arrays]:
    posted: list[bytes] = []
    screenshots: Arrays = {}
    faults: list[str] = []

    def collect(data: bytes) -> bytes:
        posted.append(data)
        return b"null"

    def screenshot(name: str, canvas: str) -> None:
        screenshots[name] = canvas_screenshot(page, f"canvas[data-number='{canvas}']")

    isolated = settings.clock == "fine"
    with serving(folder, collect, isolated=isolated) as address, launch(settings) as chrome:
        page = chrome.browser.new_page(viewport={"width": 1280, "height": 1024})
        # The supervisor keeps the deadline; a stuck shader stops the page's timers.
        page.set_default_timeout(0)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.expose_function("driverScreenshot", screenshot)
        page.goto(address)
        _settle(page)
        page.get_by_role("button", name="Run", exact=True).dispatch_event("click")
        _settle(page)
        if faults or len(posted) != 1:
            raise SetupError(f"the page failed: {'; '.join(faults) or 'it sent no record'}")
        record, arrays = parse_download(posted[0], "the page's record")
        record.adapter = chrome.confirm(record.adapter)
        record.backend, record.clock = "chrome", settings.clock
        record.versions = chrome.versions
    return record, arrays | screenshots


def canvas_screenshot(page: Page, selector: str) -> Array:
    # Text can leave a canvas at a fractional offset, where its picture would gain a row.
    pinned = f"{selector} {{ position: fixed; top: 0; left: 0; z-index: 1 }}"
    return decode_png(page.locator(selector).screenshot(style=pinned))


def decode_png(png: bytes) -> Array:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def _settle(page: Page) -> None:
    body = page.wait_for_selector(_SETTLED, state="attached")
    if body and body.get_attribute("data-state") == "failed":
        raise SetupError(f"the page says: {page.locator('#status').inner_text()}")
