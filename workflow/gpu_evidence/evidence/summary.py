"""`summary.json`: what the judge made of a reference or a record."""

from typing import Any, Literal

from msgspec import Struct, field

from .record import Scale

Verdict = Literal["pass", "fail", "outdated", "skipped"]
"""Only a replay is skipped, when it could not be made or had nothing to check."""
Speed = Literal["faster", "slower", "same", "inconclusive"]

NO_ERRORS = "no errors"
"""The check that fails when WebGPU refused a step."""
NOT_REPLAYED = "not replayed"
"""The kind of remark that says why a replay was skipped."""
SOFTWARE_NOTE = "Timed on a software adapter: this says nothing about a GPU."
FLAKY = "not flaky"
"""The check that fails a pass which came after a failure of the same program."""


class CheckResult(Struct, frozen=True, omit_defaults=True):
    name: str
    passed: bool
    observed: float | None
    relation: str
    limit: float
    reason: str
    detail: str = ""
    self_reported: bool = False
    counts: str = ""
    out_of: int = 0
    place: str = ""
    """Of a failed check, the `file:line` of the author's judge that made it."""


class ControlResult(Struct, frozen=True):
    name: str
    caught: bool
    bug: str
    rejected_by: list[str]
    """The checks that did reject it."""
    detail: str


class Remark(Struct, frozen=True, omit_defaults=True):
    """Said next to the verdict, and no part of it."""

    kind: str
    text: str
    place: str = ""
    """A `file:line`, a readback or a control."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.place, self.kind, self.text)))


class VariantTime(Struct, frozen=True):
    """Medians for one repeat. A quantity that was not measured is None, never 0."""

    name: str
    median_ns: float | None
    low_ns: float | None = None
    high_ns: float | None = None
    """A 95% interval for the median."""
    encode_ns: float | None = None
    wait_ns: float | None = None
    items_per_second: float | None = None
    bytes_per_second: float | None = None
    unit: str = "items"


class Interval(Struct, frozen=True):
    ratio: float
    low: float
    high: float


class Timing(Struct, frozen=True, kw_only=True):
    """The verdict on a second variant against a first, as in `summary.json`.

    `verdict` is "faster", "slower", "same" or "inconclusive", and `reason` says why. `ratio` is the
    second's time over the first's, with its 95% interval from `low` to `high`. `aa` is the same for
    the first variant against a copy of itself.
    """

    name: str
    verdict: Speed
    sentence: str = ""
    reason: str
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float
    rounds: int
    variants: list[VariantTime]
    quantity: str = "gpu"
    repeats: int = 1
    clock_step_ns: float | None = None
    reset_inside: bool = False
    aa: Interval | None = None
    note: str = ""


class Rank(Struct, frozen=True):
    """A variant's time over the best one's, with its 95% interval."""

    variant: str
    median_ns: float | None = None
    throughput: str = ""
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    among_best: bool = False
    """It is the best, or cannot be told from it."""
    excluded: str = ""
    """Why it has no rank."""


class Ranking(Struct, frozen=True):
    name: str
    sentence: str
    rows: list[Rank]


class PictureFile(Struct, frozen=True, omit_defaults=True):
    file: str
    caption: str
    width: int
    height: int
    white: float | None = None
    plot: bool = False


class Summary(Struct, kw_only=True):
    format: Literal[1, 2] = 2
    experiment: str
    verdict: Verdict
    sources: str
    scale: Scale
    inputs: dict[str, str] = field(default_factory=dict)
    """SHA-256 of everything that was judged, and of the judge."""
    answer: str = ""
    answer_rests_on: list[str] = field(default_factory=list)
    """The names of comparisons."""
    checks: list[CheckResult] = field(default_factory=list)
    controls: list[ControlResult] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The optional cases that did not run, each with what the adapter lacks."""
    figures: dict[str, Any] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    """Of the figures for which the judge gave one."""
    timings: list[Timing] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    pictures: list[PictureFile] = field(default_factory=list)
    failed_before: list[str] = field(default_factory=list)
    """Of an outdated run, the checks that it failed when it was last judged."""

    @property
    def is_flaky(self) -> bool:
        return FLAKY in self.failures()

    def failures(self) -> list[str]:
        checks = [check.name for check in self.checks if not check.passed]
        return checks + [f"control {c.name}" for c in self.controls if not c.caught]
