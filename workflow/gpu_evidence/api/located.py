"""Parts of a plan remember the line that made them, so that an error can point to it."""

import sys
from types import FrameType


class Located:
    origin: tuple[str, int]

    def __post_init__(self) -> None:
        frame: FrameType = sys._getframe(1)
        while frame.f_back and frame.f_globals["__name__"].startswith(_NOT_THE_AUTHOR):
            frame = frame.f_back
        object.__setattr__(self, "origin", (frame.f_code.co_filename, frame.f_lineno))


_NOT_THE_AUTHOR = ("gpu_evidence.api", "dataclasses")
