"""What a page shows, as arrays."""

import io

import numpy as np
from playwright.sync_api import Page, TimeoutError

from ...api import Array

_COMES_TO_REST_MS = 2000


def element_screenshot(page: Page, selector: str) -> Array:
    element = page.locator(selector)
    element.wait_for()
    try:
        element.element_handle().wait_for_element_state("stable", timeout=_COMES_TO_REST_MS)
    except TimeoutError:
        # Playwright pictures only an element that stands still, and some never do.
        element.evaluate("(element) => element.scrollIntoView({block: 'nearest'})")
        return decode_png(page.screenshot(clip=element.bounding_box()))
    return decode_png(element.screenshot())


def canvas_screenshot(page: Page, selector: str) -> Array:
    # Text can leave a canvas at a fractional offset, where its picture would gain a row.
    pinned = f"{selector} {{ position: fixed; top: 0; left: 0; z-index: 1 }}"
    return decode_png(page.locator(selector).screenshot(style=pinned))


def decode_png(png: bytes) -> Array:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
