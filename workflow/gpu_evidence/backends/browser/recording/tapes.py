"""What each window, frame and worker has handed over."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import Struct

LIMITS = {"calls": 1_000_000, "bytes": 512 << 20, "readbackBytes": 16 << 20}
"""For each realm. Past the last, only the page's own readbacks go uncompared."""


class Piece(Struct):
    calls: list[Any] = []
    data: bytes = b""
    ends: list[int] = []
    obstacle: str = ""


class Layout(NamedTuple):
    """How a capture lies in the buffer that it was read from. `mark` finds that read on a tape."""

    mark: int
    dtype: str
    shape: list[int]
    rows: int
    row: int
    pitch: int
    bgra: bool = False


class Entry(NamedTuple):
    method: str
    target: dict[str, int] | None
    made: dict[str, int] | None
    arguments: list[Any]


@dataclass
class Tape:
    calls: list[Any] = field(default_factory=list)
    data: bytearray = field(default_factory=bytearray)
    bounds: list[int] = field(default_factory=lambda: [0])
    """Of the numbered runs of bytes in `data`."""
    obstacle: str = ""
    pieces: int = 0

    def add(self, piece: Piece) -> None:
        self.pieces += 1
        self.calls += piece.calls
        self.data += piece.data
        self.bounds += piece.ends
        self.obstacle = self.obstacle or piece.obstacle

    def __iter__(self) -> Iterator[Entry]:
        calls, start = self.calls, 0
        while start < len(calls):
            method, target, made, count = calls[start : start + 4]
            start += 4 + count
            yield Entry(method, target, made, calls[start - count : start])

    def bytes_at(self, place: int) -> bytes:
        return bytes(memoryview(self.data)[self.bounds[place] : self.bounds[place + 1]])
