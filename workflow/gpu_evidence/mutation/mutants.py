"""The mutants of a program: one edit to a line of a file, in every shader that holds the line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..errors import SetupError
from ..paths import LIBRARY
from ..program.edits import with_shader
from ..program.schema import Case, Program, locate
from ..wgsl.module import read_module
from ..wgsl.tokens import WgslError, line_of
from .edits import edits


@dataclass(frozen=True)
class Mutant:
    """`old`, at `column` of the `line` that stands at `place`, becomes `new`."""

    place: str
    line: str
    column: int
    old: str
    new: str
    offsets: dict[str, int] = field(default_factory=dict, compare=False)
    """Where the token is in each shader module."""
    cases: set[str] = field(default_factory=set, compare=False)
    """The cases, controls apart, whose results it can change."""

    @property
    def mutated_line(self) -> str:
        return self._edited(self.line, self.column)

    def planted_in(self, program: Program) -> Program:
        for handle, offset in self.offsets.items():
            program = with_shader(program, handle, self._edited(_code(program, handle), offset))
        return program

    def _edited(self, text: str, offset: int) -> str:
        return text[:offset] + self.new + text[offset + len(self.old) :]


def find_mutants(program: Program) -> list[Mutant]:
    """In the order of the files. Code that no case reaches has mutants without `cases`."""
    ours = {file.name for file in LIBRARY.glob("*/*.wgsl")}
    found: dict[Mutant, Mutant] = {}
    for handle, users in _users(program).items():
        code = _code(program, handle)
        lines = code.split("\n")
        for edit in edits(code):
            number = line_of(code, edit.offset)
            place = locate(program.shaders[handle], number)
            if place.rpartition(":")[0] in ours:
                continue
            column = edit.offset - code.rfind("\n", 0, edit.offset) - 1
            mutant = Mutant(place, lines[number - 1], column, edit.old, edit.new)
            mutant = found.setdefault(mutant, mutant)
            if users[edit.declaration]:
                mutant.offsets[handle] = edit.offset
                mutant.cases.update(users[edit.declaration])
    for mutant in found:
        for case in program.cases:
            if not case.control and mutant.cases.intersection(case.needs):
                mutant.cases.add(case.name)
    return sorted(found, key=_position)


def _position(mutant: Mutant) -> tuple[str, int, int]:
    file, _, line = mutant.place.rpartition(":")
    return file, int(line), mutant.column


def _code(program: Program, handle: str) -> str:
    return str(program.objects[handle].calls[0].args[0]["code"])


def _users(program: Program) -> dict[str, defaultdict[str, set[str]]]:
    """For each shader module: the cases that reach each of its declarations."""
    users: dict[str, defaultdict[str, set[str]]] = {}
    for case in (case for case in program.cases if not case.control):
        for stage, state in _stages(program, case):
            handle = state["module"]["$object"]
            code = _code(program, handle)
            try:
                module = read_module(code)
            except WgslError as error:
                place = locate(program.shaders[handle], line_of(code, error.offset))
                raise SetupError(f"{place}: {error}") from None
            reached = users.setdefault(handle, defaultdict(set))
            if entry := module.entry_point(stage, state.get("entryPoint")):
                for declaration in module.used_by(entry):
                    reached[declaration.name].add(case.name)
    return users


def _stages(program: Program, case: Case) -> Iterator[tuple[str, dict[str, Any]]]:
    """The programmable stages of every pipeline that the case needs, however indirectly."""
    waiting, seen = [msgspec.to_builtins(case.steps)], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += value
        elif isinstance(value, dict):
            waiting += value.values()
            for stage in ("compute", "vertex", "fragment"):
                if isinstance(value.get(stage), dict):
                    yield stage, value[stage]
            handle = value.get("$object") or value.get("on")
            if handle in program.objects and handle not in seen:
                seen.add(handle)
                waiting.append(msgspec.to_builtins(program.objects[handle].calls))
