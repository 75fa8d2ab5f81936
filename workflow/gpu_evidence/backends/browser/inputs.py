"""Does to a page what a reader's mouse and keyboard would."""

import math
import re

import numpy as np
from playwright.sync_api import Keyboard, Page

from ... import api as ge
from ...api.walkthrough import PageInput
from .clock import FRAME_MS, RealClock, VirtualClock

_DRAG_MOVES = 10
# The prototype's setter, because React does not notice a value that is set on the element.
_SLIDE = """(slider, value) => {
  if (slider.type !== "range") return "is not a slider";
  Reflect.set(HTMLInputElement.prototype, "value", value, slider);
  if (Math.abs(slider.value - value) > 1e-9) return `takes ${slider.value}, but not ${value}`;
  for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, {bubbles: true}));
}"""


class Stopped(Exception):
    """The page failed. That is a result, not an error of the machine."""


def operate(page: Page, clock: RealClock, step: PageInput) -> None:
    match step:
        case ge.Click(selector):
            page.click(selector)
        case ge.Select(selector, option):
            page.select_option(selector, option)
        case ge.Type(selector, text):
            page.locator(selector).first.select_text()
            page.press(selector, "Delete")
            page.keyboard.type(text)
        case ge.Press(key, selector, seconds):
            if selector:
                page.focus(selector)
            _hold(page.keyboard, clock, key, seconds)
        case ge.Slide(selector, value):
            if refusal := page.locator(selector).first.evaluate(_SLIDE, value):
                raise Stopped(f"{selector} {refusal}")
        case ge.Drag(selector, start, end):
            element = page.locator(selector).first
            element.scroll_into_view_if_needed()
            box = element.evaluate("(element) => element.getBoundingClientRect().toJSON()")
            page.mouse.move(*_point_in(box, start))
            page.mouse.down()
            for x, y in np.linspace(start, end, _DRAG_MOVES + 1)[1:].tolist():
                page.mouse.move(*_point_in(box, (x, y)))
                clock.advance()
            page.mouse.up()


def _hold(keyboard: Keyboard, clock: RealClock, key: str, seconds: float) -> None:
    if not (seconds and isinstance(clock, VirtualClock)):
        keyboard.press(key, delay=1000 * seconds)
        return
    keys = re.findall(r"(.[^+]*)\+?", key)
    for each in keys:
        keyboard.down(each)
    for _ in range(math.ceil(round(1000 * seconds / FRAME_MS, 6))):
        clock.advance()
    for each in reversed(keys):
        keyboard.up(each)


def _point_in(box: dict[str, float], share: tuple[float, float]) -> tuple[float, float]:
    """A share of 1 is the last pixel inside the box."""
    return box["x"] + share[0] * (box["width"] - 1), box["y"] + share[1] * (box["height"] - 1)
