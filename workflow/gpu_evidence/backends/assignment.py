"""What a backend is asked to do. It crosses to the measuring process, so it holds only data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..evidence.arrays import Arrays
from ..evidence.layout import RECORDING
from ..evidence.record import Adapter, Record
from ..pipeline.settings import Settings
from ..program.schema import Program

Announce = Callable[[str], None]
"""Is told each case's name before it starts, to take turns by it and to blame a hang on it."""


@dataclass(frozen=True)
class Visited:
    """A browser's run of an existing page, for another backend to replay."""

    record: Record
    arrays: Arrays
    packed: bytes
    """`recording.zip`."""
    obstacle: str = ""
    """Why an earlier attempt at the replay came to nothing."""


@dataclass(frozen=True)
class Assignment:
    backend: str
    settings: Settings
    program: Program | None = None
    page: dict[str, bytes] = field(default_factory=dict)
    """For a browser: the files of the page, by their paths."""
    folder: Path | None = None
    """For a study or a walkthrough, whose Python the measuring process loads itself."""
    reference: Arrays = field(default_factory=dict)
    """For a study."""
    timed: bool = True
    """For a walkthrough. Without it, each compared variant runs once."""
    visited: Visited | None = None
    stay_open: bool = False
    """For a browser: another program may follow."""


def take_recording(arrays: Arrays) -> bytes:
    """A browser sends it among its arrays, with which it is not saved."""
    return arrays.pop(RECORDING).tobytes() if RECORDING in arrays else b""


class Probed(NamedTuple):
    adapter: Adapter
    timestamps: bool
    version: str
