"""An existing page, driven as it is: `walkthrough.py` defines a `walkthrough`.

Selectors are CSS. A wait or a capture takes only what the page wrote after the last `Click` or
`Select`, so the previous step's "PASS" never counts.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .located import Located
from .resources import Array
from .results import Reference


@dataclass(frozen=True)
class Click(Located):
    selector: str


@dataclass(frozen=True)
class Select(Located):
    """`option` is a value or a label."""

    selector: str
    option: str


@dataclass(frozen=True)
class WaitForText(Located):
    """Until the element has newly written text that contains `text`."""

    selector: str
    text: str = ""


@dataclass(frozen=True)
class WaitUntil(Located):
    """Until a JavaScript expression is true, having been false at or since the last action."""

    expression: str


@dataclass(frozen=True)
class CaptureText(Located):
    """The element's new lines, once there are some: `run["page"].text(name)`."""

    name: str
    selector: str


@dataclass(frozen=True)
class CaptureValue(Located):
    """A JavaScript expression's value, once it is new: `run["page"].json(name)`."""

    name: str
    expression: str


@dataclass(frozen=True)
class CaptureDownload(Located):
    """Clicks the element and saves the file as bytes: `run["page"][name]`, `.text` or `.json`.

    A file equal to an earlier download is taken to be stale, unless `may_repeat` is set.
    """

    name: str
    selector: str
    may_repeat: bool = False


@dataclass(frozen=True)
class CaptureScreenshot(Located):
    """What the element shows, as (height, width, 4) RGBA: `run["page"][name]`."""

    name: str
    selector: str = "body"


PageStep = (
    Click
    | Select
    | WaitForText
    | WaitUntil
    | CaptureText
    | CaptureValue
    | CaptureDownload
    | CaptureScreenshot
)


@dataclass(frozen=True, kw_only=True)
class Walkthrough:
    """`folder` holds the static files, and `entry` is the address to open, with its query.

    `files` makes more files from the reference, which are served beside them. New text that matches
    the regular expression `fails_on[selector]` stops the run at once. `patience` is the time for
    one step, in seconds. With `timed`, the page runs alone on the machine.
    """

    folder: str
    steps: Sequence[PageStep]
    entry: str = "index.html"
    files: Callable[[Reference], Mapping[str, bytes | str | Array]] | None = None
    fails_on: Mapping[str, str] | None = None
    patience: float = 30
    timed: bool = False

    def __post_init__(self) -> None:
        for pattern in (self.fails_on or {}).values():
            re.compile(pattern)
        for step in self.steps:
            if not isinstance(step, PageStep):
                raise TypeError(f"a walkthrough cannot take the step {step!r}")
