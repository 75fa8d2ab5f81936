"""Works a page's controls as a reader does, and reads what it shows."""

import numpy as np

import support
from gpu_evidence.backends.browser.screenshots import canvas_screenshot


def press(page, label):
    support.idle(page)
    page.get_by_role("button", name=label, exact=True).click()
    support.idle(page)


def download(page, path):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download record").click()
    started.value.save_as(path)
    return path.read_bytes()


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(option)
    support.idle(page)


def slide(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    support.idle(page)


def text(page, caption):
    return _figure(page, caption).locator("p").inner_text()


def table(page, caption):
    """The second cell of each row, by its first."""
    rows = _figure(page, caption).locator("tr").all_inner_texts()
    return dict(row.split("\t")[:2] for row in rows[1:])


def failed_names(page):
    return _figure(page, "Failures").locator("td:first-child").all_inner_texts()


def picture(page, caption):
    """RGB codes, as (row, column, channel)."""
    width, codes = (
        _figure(page, caption)
        .locator("canvas")
        .evaluate(
            """(canvas) => {
              const { width, height } = canvas;
              return [width, canvas.getContext("2d").getImageData(0, 0, width, height).data.join()];
            }"""
        )
    )
    return np.array(codes.split(","), int).reshape(-1, width, 4)[..., :3]


def canvas(page, label):
    """RGB codes of a screenshot of a WebGPU canvas."""
    return canvas_screenshot(page, f"canvas[data-label={label}]")[..., :3].astype(int)


def plotted_points(page, caption):
    """How many points each series of a plot has."""
    paths = [path.get_attribute("d") for path in _figure(page, caption).locator("path").all()]
    return [path.count(",") for path in paths]


def _figure(page, caption):
    return page.get_by_role("figure", name=caption, exact=True)
