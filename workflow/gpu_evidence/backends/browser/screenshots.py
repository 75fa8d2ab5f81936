"""What a page shows, as arrays."""

import io

import numpy as np
from playwright.sync_api import Page

from ...api import Array


def canvas_screenshot(page: Page, selector: str) -> Array:
    # Text can leave a canvas at a fractional offset, where its picture would gain a row.
    pinned = f"{selector} {{ position: fixed; top: 0; left: 0; z-index: 1 }}"
    return decode_png(page.locator(selector).screenshot(style=pinned))


def decode_png(png: bytes) -> Array:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
