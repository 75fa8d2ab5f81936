"""Parts of a plan remember the line that made them, so that an error can point to it."""

import sys
from dataclasses import dataclass
from types import FrameType


class Located:
    origin: tuple[str, int]

    def __post_init__(self) -> None:
        frame: FrameType = sys._getframe(1)
        while frame.f_back and frame.f_globals["__name__"].startswith(_NOT_THE_AUTHOR):
            frame = frame.f_back
        object.__setattr__(self, "origin", (frame.f_code.co_filename, frame.f_lineno))


@dataclass(frozen=True, eq=False, kw_only=True)
class Resource(Located):
    """Compared by identity: use one object wherever one GPU resource is meant."""

    label: str = ""
    """Names the resource in error messages and for `view.js`."""


_NOT_THE_AUTHOR = ("gpu_evidence.api", "dataclasses")
