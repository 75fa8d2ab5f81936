"""Parts of a plan remember the line that made them, so that an error can point to it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

_NOT_THE_AUTHOR = ("gpu_evidence.api", "dataclasses")


def authors_line() -> tuple[str, int]:
    frame: FrameType = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_NOT_THE_AUTHOR):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


class Located:
    origin: tuple[str, int]

    def __post_init__(self) -> None:
        object.__setattr__(self, "origin", authors_line())


@dataclass(frozen=True, eq=False, kw_only=True)
class Described(Located):
    descriptor: Mapping[str, Any] = field(default_factory=dict)
    """Fields of WebGPU's own descriptor, in its spelling, laid over what the other arguments give.

    Dicts merge by key and lists of dicts by position. None takes a field out.
    """


@dataclass(frozen=True, eq=False, kw_only=True)
class Resource(Described):
    """Compared by identity: use one object wherever one GPU resource is meant."""

    label: str = ""
    """Names the resource in error messages and for `view.js`."""
