"""`record.json`: what one measurement saw. It holds no verdict."""

import re
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from ..backends.table import BACKENDS, Backend
from ..errors import unknown

WALKTHROUGH_CASE = "page"
"""The one case of an existing page's record."""
FAILURE_SCREENSHOT = "failure.screenshot"
"""The capture that shows an existing page as it was when it failed."""
BROWSER_CAPTURES, SHADERS = "browser", "shaders"
"""Among a replay's arrays, the folders of the browser's captures and of the shaders' text."""

Scale = Literal["quick", "full"]
"""The size that an experiment runs at: "quick" suits any machine, and "full" a real GPU."""
HazardKind = Literal["race", "bounds", "domain", "accuracy", "unchecked"]
FAULTS = {"race": "race", "bounds": "out of bounds"}
"""The kinds of hazard that fail a run, and what a message calls them."""
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z")]
Text = Annotated[str, Meta(max_length=4000)]


class Adapter(Struct, frozen=True):
    name: Text
    software: bool
    details: dict[str, Text] = field(default_factory=dict)


class GpuError(Struct, frozen=True):
    kind: Text
    message: Text
    place: Text = ""
    """`file:line:column` of a shader's error, or `file:line` of the step."""

    def __str__(self) -> str:
        return f"{self.place} {self.kind}: {self.message}".lstrip()


NO_SUBMISSION = GpuError("NoSubmission", "the page submitted nothing to WebGPU")


class Hazard(Struct, frozen=True, omit_defaults=True):
    """Something that strict found in a shader, or could not check, at `file:line`."""

    kind: HazardKind
    place: Text
    subject: Text
    """What tells it from others of its kind on that line."""
    message: Text
    cure: Text = ""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.kind, self.place, self.subject or self.message


class TimedVariant(Struct, frozen=True):
    name: Text
    items: int | None = None
    bytes: int | None = None
    resets: bool = False
    unit: Text = "items"
    spans: Annotated[int, Meta(ge=1)] | UnsetType = UNSET
    """A page's sample is a sum over its submissions, each of which the clock has rounded."""


class Timed(Struct, frozen=True):
    """Explains a table of samples. Without a margin there is no verdict to give."""

    variants: Annotated[list[TimedVariant], Meta(min_length=1, max_length=64)]
    quantity: Literal["gpu", "encode", "host", "wall"] = "gpu"
    margin: Annotated[float, Meta(gt=0, lt=1)] | None = None
    warmups: Annotated[int, Meta(ge=0)] = 0
    """How many rows at the top of the table are warm-ups."""
    blocks: list[Annotated[int, Meta(gt=0)]] = field(default_factory=list)
    """How many rounds followed each move of the buffers. Empty if they never moved."""
    carried: dict[str, Text] = field(default_factory=dict)
    """By variant, the buffers in which one repeat may read what an earlier one wrote."""
    refused: dict[str, Text] = field(default_factory=dict)
    """The variants that WebGPU would not run, each with its error."""


class GpuWork(Struct, frozen=True):
    """What an existing page submitted, in all its frames and workers."""

    submissions: int
    compute_passes: int
    render_passes: int


class Recording(Struct, frozen=True, omit_defaults=True):
    """The WebGPU calls of an existing page, or the `obstacle` to recording them."""

    obstacle: Text = ""
    sha256: Text = ""
    size: int = 0
    calls: int = 0
    readbacks: Text = ""
    """The name for all that the page itself read from mapped buffers, if it read anything."""
    unread: int = 0
    """How many of its readbacks were past the limits."""
    with_times: list[Text] = field(default_factory=list)
    """The captures that hold timestamps."""
    ordered_by_atomics: dict[str, Text] = field(default_factory=dict)
    """By capture, a shader that uses what an atomic returns and whose output can reach it."""
    repeated: bool = False
    """If there are such captures: whether a second visit made the same calls and bytes."""


class Replay(Struct, frozen=True):
    """Marks a run that played a browser's recording."""

    browser: Adapter
    same_driver: bool
    obstacle: Text = ""
    """Why it did not reach the end."""
    unrepeated: list[Text] = field(default_factory=list)
    """The captures that differed between the browser's two visits."""
    comparisons: list[Text] = field(default_factory=list)
    """Those that the browser timed, whose variants are not in the recording."""


class CaseRecord(Struct):
    name: Text
    control: bool = False
    optional: bool = False
    unsupported: list[Text] = field(default_factory=list)
    errors: list[GpuError] = field(default_factory=list)
    events: dict[str, Text] = field(default_factory=dict)
    timed: dict[str, Timed] = field(default_factory=dict)
    infinities: list[Text] = field(default_factory=list)
    """The readbacks in which infinities are meant."""
    apart_from: list[Text] = field(default_factory=list)
    """The earlier cases whose results were taken out of its way."""
    hazards: list[Hazard] = field(default_factory=list)
    never_written: dict[str, int] = field(default_factory=dict)
    """For a readback, how many of its values nothing had written."""
    unwatched: bool = False
    """True for a control in which strict did not look for hazards."""
    work: GpuWork | None = None
    expected_errors: list[GpuError] = field(default_factory=list)
    """Those that a walkthrough declared, and that happened."""
    read_from_gpu: list[Text] = field(default_factory=list)
    """A walkthrough's captures that the page had no hand in."""
    opaque: list[Text] = field(default_factory=list)
    """Those of canvases whose alpha the browser does not show."""
    console: list[Text] = field(default_factory=list)
    """The last lines, if an existing page failed."""


class Record(Struct, kw_only=True):
    format: Literal[1] = 1
    experiment: Name
    sources: Text
    program: Text = ""
    """The digest of the program that was played, or of a study's measuring code and `reads`."""
    reads: list[Text] = field(default_factory=list)
    """The files and modules that a study read."""
    scale: Scale
    backend: str
    adapter: Adapter
    label: Text = ""
    clock: Literal["fine", "coarse"] = "fine"
    time: Text = ""
    versions: dict[str, Text] = field(default_factory=dict)
    features: list[Text] = field(default_factory=list)
    limits: dict[str, int] = field(default_factory=dict)
    timestamp_period_ns: Annotated[float, Meta(gt=0)] | None = None
    canvas_format: Text = ""
    subgroup_size: Text = ""
    """If a case uses subgroups. A browser may give only a range."""
    hidden: bool = False
    recording: Recording | None = None
    replay: Replay | None = None
    cases: list[CaseRecord]
    arrays_sha256: Text = ""

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise ValueError(unknown("backend", self.backend, BACKENDS))

    @property
    def made_by(self) -> Backend:
        return BACKENDS[self.backend]

    @property
    def target(self) -> str:
        """The folder under `runs/`. Whatever the record says, it is a plain, short name."""
        coarse = "coarse" if self.clock == "coarse" else ""
        full = "full" if self.scale == "full" else ""
        # Brackets hold a software adapter's build, but may be all that tells two GPUs apart.
        noise = r"\(.*\)" if self.adapter.software else r"\((R|TM|tm)\)"
        adapter = slug(re.sub(noise, " ", self.adapter.name)) or "unknown"
        return "-".join(filter(None, (self.backend, adapter, slug(self.label), coarse, full)))


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:48].strip("-")
