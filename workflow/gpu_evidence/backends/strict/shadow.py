"""Lays out the shadow of one variable, by how an entry point accesses it.

A part of the variable gets a record for each way of accessing it that can clash with another. So
what is only read has no shadow, and what is only written has one word for each element. An access
to a whole struct or array meets the accesses to its parts in a record of the whole, and costs no
more than any other.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...wgsl import types
from ...wgsl.references import Step
from .accesses import Access, Action

_CLASHES = ({"writes"}, {"writes", "reads"}, {"stores to", "updates"})


class Way(NamedTuple):
    """`whole` is false for an access to something inside this part."""

    action: Action
    whole: bool

    def clashes_with(self, other: "Way") -> bool:
        return (self.whole or other.whole) and {self.action, other.action} in _CLASHES

    @property
    def words(self) -> int:
        """See `races.wgsl`."""
        return 1 if self.clashes_with(self) else 2


@dataclass
class Part:
    ways: set[Way] = field(default_factory=set)
    parts: dict[str, "Part"] = field(default_factory=dict)
    """By a member's name; all elements share the one named ""."""
    step: Step | None = None
    records: dict[Way, int] = field(default_factory=dict)
    offset: int = 0
    """In words, as are those of `records`, from the start of what holds it."""
    words: int = 0
    """Without a runtime-sized array."""
    words_per_element: int = 0
    """Of the runtime-sized array at its end."""

    def add(self, access: Access) -> None:
        part = self
        for step in shadowed_steps(access):
            part.ways.add(Way(access.action, whole=False))
            part = part.parts.setdefault(step.member, Part(step=step))
        part.ways.add(Way(access.action, whole=True))

    def lay_out(self, element_count: Callable[[types.Indexable], int | None]) -> None:
        for way in sorted(self.ways):
            if any(map(way.clashes_with, self.ways)):
                self.records[way] = self.words
                self.words += way.words
        for part in sorted(self.parts.values(), key=_position):
            assert part.step
            part.lay_out(element_count)
            part.offset = self.words
            if isinstance(part.step.container, types.Struct):
                self.words += part.words
                self.words_per_element = part.words_per_element
            elif count := element_count(part.step.container):
                self.words += count * part.words
            else:
                self.words_per_element = part.words


def shadowed_steps(access: Access) -> list[Step]:
    """A write to one component may touch the whole vector, so WGSL says; a vector has no parts."""
    return [step for step in access.path.steps if not isinstance(step.container, types.Vector)]


def _position(part: Part) -> int:
    return part.step.member_offset if part.step else 0
