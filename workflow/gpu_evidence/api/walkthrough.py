"""An existing page, driven as it is: `experiment.py` or `walkthrough.py` defines a `walkthrough`.

Selectors are CSS. A wait or a capture takes only what the page wrote after the last action, such
as a `Click`, so the previous step's "PASS" never counts.
"""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

import numpy as np

from .located import Located
from .page_comparisons import PageComparison
from .resources import Array
from .results import Reference

VIEWPORT = (1280, 720)
SECOND_VISIT = ":again"
"""Ends the name of what a second visit captured."""


@dataclass(frozen=True)
class AdvanceFrames(Located):
    """`Frames(count)`: lets that many animation frames pass, each a sixtieth of a second."""

    count: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.count < 1:
            raise ValueError(f"Frames takes a count of 1 or more, not {self.count}")


@dataclass(frozen=True)
class Click(Located):
    """Clicks the element."""

    selector: str


@dataclass(frozen=True)
class Select(Located):
    """Chooses an option of a `<select>`, by its value or its label."""

    selector: str
    option: str


@dataclass(frozen=True)
class Type(Located):
    """Replaces a field's text, key by key."""

    selector: str
    text: str


@dataclass(frozen=True)
class Press(Located):
    """Presses a key such as "Enter" or "Shift+KeyW", and holds it for `seconds` of the page's
    clock.

    It goes to the element, or without a selector to whatever has the focus.
    """

    key: str
    selector: str | None = None
    seconds: float = 0


@dataclass(frozen=True)
class Slide(Located):
    """Sets an `<input type="range">`, and fails if that cannot take the value."""

    selector: str
    value: float


@dataclass(frozen=True)
class Drag(Located):
    """Drags the mouse with its left button down, in ten frames.

    Points are (x, y), from (0, 0) at the element's top left to (1, 1) at its bottom right.
    """

    selector: str
    start: tuple[float, float]
    end: tuple[float, float]


@dataclass(frozen=True)
class WaitForText(Located):
    """Waits until the element has newly written text that contains `text`."""

    selector: str
    text: str = ""


@dataclass(frozen=True)
class WaitUntil(Located):
    """Waits for a JavaScript expression to turn from false to true, since the last action."""

    expression: str


@dataclass(frozen=True)
class CaptureText(Located):
    """Waits for new lines in the element, and saves them as `run["page"].text(name)`.

    An element that holds one JSON object or array is captured whole.
    """

    name: str
    selector: str


@dataclass(frozen=True)
class CaptureValue(Located):
    """Waits until a JavaScript expression has a new value, and saves it as
    `run["page"].json(name)`.

    A promise is awaited, and NaN and infinities arrive as themselves. The expression is evaluated
    many times, so anything that starts work belongs in a `CaptureCall`.
    """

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
    """Saves what the element shows as `run["page"][name]`, in (height, width, 4) RGBA."""

    name: str
    selector: str = "body"


@dataclass(frozen=True)
class CaptureCall(Located):
    """Evaluates a JavaScript expression once, awaits it and saves the result. It may use `await`.

    A typed array arrives bit for bit as `run["page"][name]`. Anything else is `.json(name)`, with
    NumPy arrays where it held typed ones. `infinities` says that they are meant in those arrays.
    """

    name: str
    expression: str
    infinities: bool = False


@dataclass(frozen=True)
class CaptureBuffer(Located):
    """Reads the buffer with this label straight from the GPU, as `run["page"][name]`.

    It may be in any iframe or dedicated worker. If several have the label, `index` chooses by age,
    and -1 is the newest. Destroyed ones do not count.
    """

    name: str
    label: str
    dtype: str = "uint8"
    index: int | None = None
    infinities: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        dtype = np.dtype(self.dtype)
        if dtype.kind not in "iuf":
            raise TypeError(f"a buffer is captured as integers or floats, not as {dtype}")
        object.__setattr__(self, "dtype", dtype.name)


@dataclass(frozen=True)
class CaptureTexture(Located):
    """Reads the texture with this label straight from the GPU. `index` is as for `CaptureBuffer`.

    It arrives as (height, width, channels) in its stored type, with BGRA turned to RGBA. Several
    layers or slices make a first axis, and a packed format gives one `uint32` for each texel.
    Multisampled, compressed and `depth24plus` textures are refused.
    """

    name: str
    label: str
    mip_level: int = 0
    index: int | None = None
    infinities: bool = False


@dataclass(frozen=True)
class CaptureCanvas(Located):
    """Reads what WebGPU last drew into a canvas straight from the GPU, as (height, width, 4) RGBA.

    Unlike a screenshot it holds no CSS scaling and nothing that lies on top, and its alpha is as
    the shader left it. It is blank if the canvas was resized or configured since. The canvas may be
    in a frame or handed to a worker, and the selector "OffscreenCanvas" gives those without an
    element. `index` chooses among the selected canvases that WebGPU drew into, in the order of the
    document.
    """

    name: str
    selector: str = "canvas"
    index: int = 0
    infinities: bool = False


@dataclass(frozen=True)
class CaptureReadbacks(Located):
    """Saves all that the page read from mapped buffers, one range after the other, as bytes.

    It is for a page without labels or a canvas, and has to be the last step. Timestamps are left
    out, and it holds the first 2,000 ranges or 16 MiB.
    """

    name: str


GpuCapture = CaptureBuffer | CaptureTexture | CaptureCanvas
PageInput = Click | Select | Type | Press | Slide | Drag
PageAction = PageInput | CaptureCall
PageStep = (
    PageAction
    | WaitForText
    | WaitUntil
    | CaptureText
    | CaptureValue
    | CaptureDownload
    | CaptureScreenshot
    | GpuCapture
    | CaptureReadbacks
    | AdvanceFrames
    | PageComparison
)
"""Anything that a `Walkthrough` can do. `Frames(count)` makes an `AdvanceFrames`."""


@dataclass(frozen=True, kw_only=True)
class Walkthrough:
    """The steps that drive an existing page. `experiment.py` defines it as the variable
    `walkthrough`.

    `folder` holds the static files, and `entry` is the address to open, with its query. `files`
    makes more files from the reference, which are served beside them. `cdn` maps the start of an
    outside address to a folder or a file inside `folder`.

    `patience` is the time for one step, in seconds. New text that matches the regular expression
    `fails_on[selector]` stops the run at once. An error whose "Kind: message" matches a regular
    expression in `expected_errors` does not fail the run.

    With `timed`, the page keeps the real clock and runs alone on the machine. `twice` asks for a
    second visit; by default there is one if frames are counted, or a canvas or the readbacks are
    captured.
    """

    folder: str
    steps: Sequence[PageStep]
    entry: str = "index.html"
    files: Callable[[Reference], Mapping[str, bytes | str | Array]] | None = None
    fails_on: Mapping[str, str] | None = None
    patience: float = 30
    timed: bool = False
    expected_errors: Sequence[str] = ()
    cdn: Mapping[str, str] | None = None
    viewport: tuple[int, int] = VIEWPORT
    twice: bool | None = None

    def __post_init__(self) -> None:
        if isinstance(self.expected_errors, str):
            raise TypeError("expected_errors is a list of regular expressions, not one string")
        for pattern in [*(self.fails_on or {}).values(), *self.expected_errors]:
            re.compile(pattern)
        for address, copy in (self.cdn or {}).items():
            if not address.startswith(("https://", "http://")):
                raise ValueError(f"cdn: {address!r} does not start with https:// or http://")
            if posixpath.normpath(copy).startswith(("/", "..")):
                raise ValueError(f"cdn: {copy!r} is not inside {self.folder!r}; link it into there")
        if len(self.viewport) != 2 or not all(type(n) is int and n > 0 for n in self.viewport):
            raise ValueError(f"viewport is (width, height) in whole pixels, not {self.viewport}")
        for step in self.steps:
            if not isinstance(step, PageStep):
                raise TypeError(f"a walkthrough cannot take the step {step!r}")
        walked = [step for step in self.steps if not isinstance(step, PageComparison)]
        if any(isinstance(step, CaptureReadbacks) for step in walked[: None if self.timed else -1]):
            raise ValueError("CaptureReadbacks has to be the last step, without timed=True")
        for comparison in self.comparisons:
            self._check_comparison(comparison)

    def _check_comparison(self, comparison: PageComparison) -> None:
        name = comparison.name
        if self.timed:
            raise ValueError(f"{name!r} is timed from outside the page, so leave out timed=True")
        if sum(getattr(step, "name", None) == name for step in self.steps) > 1:
            raise ValueError(f"the comparison {name!r} shares its name with another step")
        if not all(isinstance(read, GpuCapture) for read in comparison.reads):
            raise TypeError(f"the reads of {name!r} capture buffers, textures or canvases")
        before = self.steps[: self.steps.index(comparison)]
        captures = any(hasattr(s, "name") and not isinstance(s, PageComparison) for s in before)
        if not (captures or any(map(comparison.call_of, comparison.variants))):
            raise ValueError(
                f"{name!r} needs a capture before it, such as CaptureCanvas: only variants that "
                "are right get a verdict"
            )

    @property
    def comparisons(self) -> list[PageComparison]:
        return [step for step in self.steps if isinstance(step, PageComparison)]

    @property
    def visits_twice(self) -> bool:
        if self.twice is not None:
            return self.twice
        return not self.timed and any(
            isinstance(step, AdvanceFrames | CaptureCanvas | CaptureReadbacks)
            for step in self.steps
        )

    def entry_of(self, comparison: PageComparison, variant: str) -> str:
        """A variant's address is read like a link on the page."""
        return urljoin(self.entry, comparison.entry_of(variant))

    def local_copy(self, address: str) -> str | None:
        """The file that stands for an outside address, by the longest match in `cdn`."""
        for start, copy in sorted((self.cdn or {}).items(), reverse=True):
            stem = start.removesuffix("/")
            if address == stem or address.startswith(f"{stem}/"):
                return posixpath.normpath(f"./{copy}/{address.removeprefix(stem)}")
        return None
