"""What a column's name says about its numbers."""

import re
from dataclasses import dataclass
from typing import Literal

from ..units import NANOSECONDS_IN

Kind = Literal["time", "rate", "other"]

_UNITS = "|".join(NANOSECONDS_IN)
_PER = r"(?:\s*/\s*|[\s_]per[\s_])"
_TIME = re.compile(rf"(?:(.+?)[\s_(\[/]+)?({_UNITS})(?:{_PER}[a-z]+)?[)\]]?")
_RATE = re.compile(rf"(?:(.*?)[\s_(\[]+)??([^\W_]*){_PER}({_UNITS})[)\]]?")
_RATE_WORD = re.compile(
    r"[fiqrt]ps|[kmgt]?(?:hz|i?bps|flops|ops|iops)|[kmgt]flop|throughput|bandwidth|rate|speed"
)
_RATE_INSIDE = re.compile(rf"[^\W_]+(?:{_PER}|(?<=tok)_|(?<=ops)_)(?:s|sec|second)(?![^\W_])")
# In old_tok_s the last two words mean "tokens a second". In old_frames_s they may or may not.
_COUNTED = re.compile(r"[kmgt]i?b|[kmgt]?(?:bytes?|bits|ops|flops?|toks?)|it|img|req|msg|px|pix")
_PERHAPS_COUNTED = re.compile(
    r"[kmg]?(?:op|token|iter|item|elem|key|row|image|frame|pixel|ray|sample|tri)|.{2,}[^siu]s"
)
_TIME_WORDS = {"time", "duration", "elapsed", "latency", "runtime", "clock"}
_WALL_CLOCKS = {"wall", "real", "walltime", "realtime", "wallclock"}
_CLOCKS = _WALL_CLOCKS | {"cpu", "gpu", "cputime", "gputime", "user", "sys", "system", "host"}
_CLOCKS |= {"device", "cuda", "kernel", "process", "encode", "submit", "wait", "total", "e2e"}
_INSTANTS = {"start", "begin", "end", "stop", "timestamp"}
_DERIVED = {"total", "diff", "difference", "delta", "saved", "saving"}
_LOCATION = re.compile(
    r"(?:geo)?mean|avg|average|median|med|min(?:imum)?|max(?:imum)?|best|worst|fastest|slowest"
    r"|p\d\d+|\d+(?:th|%)|q[13]|percentile"
)
_SPREAD = re.compile(r"std?dev|stderr|sd|sem|sigma|deviation|variance|iqr|mad|cv|ci\d*|±")
# Elsewhere in a name these mean other things, as in std_sort.
_SPREAD_AT_THE_END = {"std", "err", "error", "var"}


@dataclass(frozen=True)
class Heading:
    column: str
    kind: Kind
    name: str
    """Without the unit."""
    unit: str = ""
    """Of a time, or of the time in a rate."""
    counted: str = ""
    """What a rate counts. A time has it if its name could be a rate's too."""

    @property
    def words(self) -> list[str]:
        return _words(self.name)

    @property
    def subject(self) -> list[str]:
        """The words that say what was timed, without those that say by which clock."""
        return [word for word in self.words if word not in _TIME_WORDS and word not in _CLOCKS]

    @property
    def statistic(self) -> str:
        """Such as mean or p95; empty for a column of samples."""
        ends = self.subject[:1] + self.subject[-1:]
        return next(filter(_LOCATION.fullmatch, ends), "")

    @property
    def is_spread(self) -> bool:
        words = self.subject
        if not words:
            return False
        if words[-2:] == ["std", "dev"] or any(map(_SPREAD.fullmatch, words[-1:])) or "±" in words:
            return True
        if self.kind == "other":
            return False
        return words[-1] in _SPREAD_AT_THE_END or words[0] in ("stddev", "stdev", "stderr", "sd")

    @property
    def is_instant(self) -> bool:
        return bool(self.subject) and self.subject[-1] in _INSTANTS and self.words[-2:-1] != ["to"]

    @property
    def is_derived(self) -> bool:
        return " ".join(word for word in self.words if word not in _TIME_WORDS) in _DERIVED

    @property
    def is_wall_clock(self) -> bool:
        return not _WALL_CLOCKS.isdisjoint(self.words)

    @property
    def is_measure(self) -> bool:
        return self.kind != "other" or bool(self.statistic) or self.is_spread


def read_heading(column: str) -> Heading:
    """`column` is in the form that `plain` gives."""
    words = _words(column)
    # "time/ms" is a time in ms, as physicists write it.
    if (rate := _RATE.fullmatch(column)) and rate[2] not in _TIME_WORDS:
        name, counted = (rate[1], rate[2]) if rate[1] else (rate[2], "")
        return Heading(column, "rate", name, rate[3], counted)
    if time := _TIME.fullmatch(column):
        name, unit = time[1] or "", time[2]
        *before, last = _words(name) or [""]
        if column.endswith(("(s)", "[s]")) or unit not in ("s", "sec"):
            return Heading(column, "time", name, unit)
        if _COUNTED.fullmatch(last) or _RATE_WORD.fullmatch(last):
            return Heading(column, "rate", "_".join(before), unit, last)
        return Heading(column, "time", name, unit, last if _PERHAPS_COUNTED.fullmatch(last) else "")
    if inside := _RATE_INSIDE.search(column):
        name = "_".join(_words(column.replace(inside[0], " ")))
        return Heading(column, "rate", name, "s", inside[0])
    if counted := "".join(filter(_RATE_WORD.fullmatch, words)):
        name = "_".join(word for word in words if not _RATE_WORD.fullmatch(word))
        return Heading(column, "rate", name, "s", counted)
    is_time = any(
        word in _TIME_WORDS or word.removesuffix("time") in _WALL_CLOCKS for word in words
    )
    return Heading(column, "time" if is_time else "other", column)


def plain(name: str) -> str:
    return " ".join(name.lower().split())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+%?|±", name.replace("+/-", "±"))
