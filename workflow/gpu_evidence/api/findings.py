"""What a judge yields."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Literal

from numpy.typing import ArrayLike

from ..errors import unknown
from ..evidence.summary import Timing
from .located import authors_line
from .resources import Array

if TYPE_CHECKING:
    import matplotlib.figure

    from ..timing.comparison import Comparison


@dataclass(frozen=True)
class Picture:
    """A picture for the report. `pixels()` returns uint8 of (height, width) or (height, width, 3 or
    4).

    It is a function so that it is called only for publishing, and not each time that a run is
    judged.
    """

    name: str
    caption: str
    pixels: Callable[[], Array]
    white: float | None = None
    """In a grey picture whose black is 0, the value of white. The report draws the scale."""


@dataclass(frozen=True)
class Plot:
    """A plot for the report. `draw` fills an empty matplotlib figure of `size` inches.

    Up to a width of about 5 inches, its text can be read on a phone.
    """

    name: str
    caption: str
    draw: Callable[["matplotlib.figure.Figure"], None]
    size: tuple[float, float] = (5, 3.2)


@dataclass(frozen=True)
class Compared:
    """What a check's maker was given, so that a page can make the same comparison.

    `arrays` holds the actual values, then the expected ones or the limit, then for "close" the
    allowed error.
    """

    name: str
    held: bool
    relation: Literal["equal", "close", "<=", ">=", ""] = ""
    arrays: Sequence[ArrayLike] = ()


@dataclass(frozen=True)
class Check:
    """The outcome of one comparison, as made by `close`, `equal`, `at_most` and the like.

    It counts only if the judge yields it. It has no truth value; ask for `check.passed`.
    """

    name: str
    passed: bool
    observed: float | None
    limit: float
    reason: str
    _: KW_ONLY
    relation: str = "<="
    detail: str = ""
    pictures: Sequence[Picture] = ()
    self_reported: bool = False
    vacuous: bool = False
    """It failed for want of anything to compare, which catches no control."""
    counts: str = ""
    """If `observed` is a count, of what: "problems", or "values differ" with `out_of`."""
    out_of: int = 0
    compared: Sequence[Compared] = field(default=(), repr=False, compare=False)
    origin: tuple[str, int] = field(default_factory=authors_line, repr=False, compare=False)

    def __bool__(self) -> bool:
        raise TypeError(f"the check {self.name!r} has no truth value: yield it, or use `.passed`")


@dataclass(frozen=True)
class Control:
    """The ordinary checks, applied to the output of a planted bug. `Bug.control` makes one.

    `name` is that of the bug's case, and `bug` describes the mistake. The bug is caught when every
    check named in `rejected_by` fails, every check named in `passes` passes, and every check in
    `signature`, which describes what this bug should look like, passes. The names "race" and
    "bounds" stand for what the strict backend finds in that case.
    """

    name: str
    checks: Iterable[Check]
    _: KW_ONLY
    rejected_by: Sequence[str]
    passes: Sequence[str] = ()
    signature: Iterable[Check] = ()
    bug: str = ""


@dataclass(frozen=True)
class Figure:
    """A named result, which the report lists and prose can quote.

    `value` is a number, a string, or a list or dict of those. NumPy values are converted.
    `meaning` is shown under its name, and is the place for the unit.
    """

    id: str
    value: object
    meaning: str = ""


@dataclass(frozen=True)
class Answer:
    """One sentence that answers the README's question from the data. A failed run has none.

    `rests_on` holds the comparisons whose times it quotes. The experiment's page shows those.
    """

    text: str
    rests_on: Sequence["Comparison"] = ()


@dataclass(frozen=True)
class Accept:
    """A hazard that you take to be harmless, for `Experiment(accepted=)`. The report shows
    `reason`.

    For a "race" or an index out of "bounds", `place` is the `file.wgsl:line` that strict names, and
    the run fails once there is no such finding any more. A "difference" is one between a page's
    replay and Chrome on the same driver, and its place is the name of a capture.
    """

    kind: Literal["race", "bounds", "difference"]
    place: str
    _: KW_ONLY
    reason: str

    def __post_init__(self) -> None:
        if self.kind not in (kinds := ("race", "bounds", "difference")):
            raise ValueError(unknown("kind of hazard", self.kind, kinds))
        if self.kind != "difference" and not self.place.rpartition(":")[2].isdigit():
            raise ValueError(f"a hazard's place reads like 'kernel.wgsl:12', not {self.place!r}")
        if not self.reason.strip():
            raise ValueError(f"accepting the hazard at {self.place} needs a reason")


Finding = Check | Control | Figure | Answer | Picture | Plot | Timing
"""Anything that a judge may yield."""
Findings = Iterable[Finding]
"""What a judge returns. It is usually a generator."""
