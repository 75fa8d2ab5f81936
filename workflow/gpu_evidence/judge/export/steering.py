"""Answers for a judge's own `if`, so that a rehearsal also takes the branches that nonsense avoids.

A check that follows from such a decision, as the better of two candidates does, then differs
between rehearsals, and is left out.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ... import api as ge

Value = TypeVar("Value")

_MOST_STEPS = 50_000
_LIBRARY = ("gpu_evidence.", "dataclasses")


class Exhausted(BaseException):
    """The judge does not end on made-up readbacks. Its own `except Exception` lets this through."""


@dataclass
class Steering:
    answers: tuple[bool, ...] = ()
    """For the decisions before each finding, over and over. Without any, the values decide."""
    decisions: int = 0
    escaped: bool = False
    """Whether an array went where it cannot be followed. This and `decisions` count by finding."""
    steps: int = 0


_active = [Steering()]


def step() -> None:
    _active[-1].steps += 1
    if _active[-1].steps > _MOST_STEPS:
        raise Exhausted


def decided(natural: Value, yes: Value, no: Value) -> Value:
    """For the methods through which Python takes a plain value."""
    if _asked_by_the_library():
        return natural
    step()
    steering = _active[-1]
    steering.decisions += 1
    if not steering.answers:
        return natural
    return yes if steering.answers[(steering.decisions - 1) % len(steering.answers)] else no


def note_escape() -> None:
    if not _asked_by_the_library():
        _active[-1].escaped = True


@contextmanager
def steered(answers: tuple[bool, ...]) -> Iterator[Steering]:
    _active.append(Steering(answers))
    ge.Check.__getattribute__ = _field_of_check  # type: ignore[method-assign, assignment]
    try:
        yield _active[-1]
    finally:
        del ge.Check.__getattribute__
        _active.pop()


def _field_of_check(check: ge.Check, name: str) -> Any:
    value = object.__getattribute__(check, name)
    if name == "passed":
        return decided(value, True, False)
    if name == "observed":
        return decided(value, 0, 1e9)
    return value


def _asked_by_the_library() -> bool:
    module: str = sys._getframe(3).f_globals.get("__name__", "")
    # The stand-ins for Python's functions ask on the judge's behalf.
    return module.startswith(_LIBRARY) and module != f"{__package__}.conversions"
