"""Keeps a case or a variant from passing on what another left in a buffer or a texture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import api as ge
from ..errors import unknown
from .access import ZEROS, Access, Memory, accesses, variant_accesses
from .commands import submission
from .objects import ObjectTable
from .resources import buffer_handle, texture_handle
from .schema import Call, Case
from .webgpu import BUFFER_USAGES, TEXTURE_USAGES


class BetweenCases:
    """A case finds what it writes, copies or reads back as that was declared.

    It keeps an earlier case's result only if it `continues` that case, or as an input that its
    shaders cannot write: no bug in a shader can hide behind that.
    """

    def __init__(self, table: ObjectTable) -> None:
        self._table = table
        self._continued: dict[str, set[str]] = {}
        self._writers: dict[Memory, list[str]] = {}
        """The cases that renewed it or may have written it, in order."""
        self._as_declared: set[Memory] = set()

    def separate(self, case: ge.Case, compiled: Case) -> set[Memory]:
        """Fills in what the case needs and renews. Returns what it takes over from others."""
        continued = self._continued_by(case)
        found = accesses(self._table, case.steps)
        needs, apart_from, renewed, kept = set(continued), set(), [], set()
        for memory, own in _by_memory(found).items():
            writers = self._writers.get(memory)
            if not writers or own[0].how == "replaces":
                continue
            last = writers[-1]
            if continued & set(writers) and last not in continued:
                raise ValueError(
                    f"the case {last!r} has since used {self._name(memory)}: "
                    "move this case up, or continue that one"
                )
            if memory in self._as_declared:
                continue
            if last in continued or all(access.how == "consults" for access in own):
                needs.add(last)
                kept.add(memory)
            else:
                apart_from.add(last)
                renewed.append(_handle(self._table, memory))
                writers.append(case.name)
                self._as_declared.add(memory)
        for memory in {access.memory for access in found if access.writes}:
            self._writers.setdefault(memory, []).append(case.name)
            self._as_declared.discard(memory)
        compiled.needs, compiled.apart_from = sorted(needs), sorted(apart_from)
        compiled.renews = sorted(self._table.made_from(renewed)) if renewed else []
        return kept

    def _continued_by(self, case: ge.Case) -> set[str]:
        continued = set()
        for name in [case.continues] if isinstance(case.continues, str) else case.continues:
            if name not in self._continued:
                raise ValueError(unknown("earlier case", name, self._continued))
            continued |= {name, *self._continued[name]}
        self._continued[case.name] = continued
        return continued

    def _name(self, memory: Memory) -> str:
        return f"the {type(memory).__name__} of {self._table.place(memory)}"


def between_variants(
    table: ObjectTable, variants: Sequence[ge.Variant], earlier: list[Access]
) -> tuple[list[Call], list[list[Call]]]:
    """Calls that save the state before a timing, and for each variant those that bring it back.

    `earlier` is what the case has done so far. Only what a rival may have written is brought back.
    """
    own = [_by_memory(variant_accesses(table, variant)) for variant in variants]
    before = _by_memory([access for access in earlier if access.writes])
    rivals = {access.by for used in own for each in used.values() for access in each}
    saves: list[ge.Command] = []
    restorers: dict[Memory, list[ge.Command]] = {}
    restores = []
    for used in own:
        commands = []
        for memory, each in used.items():
            others = (other.get(memory, []) for other in own if other is not used)
            rehearsed = _only_rehearsed(before.get(memory, []), rivals) and all(
                _writes(other[memory]) for other in own if memory in other
            )
            if each[0].how == "replaces" or not (rehearsed or any(map(_writes, others))):
                continue
            if memory not in restorers:
                as_declared = rehearsed or memory not in before
                saving, restorers[memory] = _keep_a_copy(table, memory, as_declared)
                saves += saving
            commands += restorers[memory]
        restores.append(submission(table, commands) if commands else [])
    return submission(table, saves) if saves else [], restores


def _only_rehearsed(writes: list[Access], rivals: set[object]) -> bool:
    """Whether all that was written earlier is the variants' own work, and so no input to them."""
    work = [w for w in writes if w.by != ZEROS or not _starts_as_zeros(w.memory)]
    return bool(work) and all(w.by in rivals - {None, ZEROS} for w in work)


def _starts_as_zeros(memory: Memory) -> bool:
    return isinstance(memory, ge.Buffer) and not isinstance(memory.contents, np.ndarray)


def _keep_a_copy(
    table: ObjectTable, memory: Memory, as_declared: bool
) -> tuple[list[ge.Command], list[ge.Command]]:
    """The commands that save it, and those that restore it."""
    usages = BUFFER_USAGES if isinstance(memory, ge.Buffer) else TEXTURE_USAGES
    descriptor = table.descriptor_of(_handle(table, memory))
    descriptor["usage"] |= usages["COPY_DST"] | usages["COPY_SRC"]
    if isinstance(memory, ge.Buffer):
        size = descriptor["size"]
        if as_declared and _starts_as_zeros(memory):
            return [], [ge.Clear(memory, 0, size)]
        spare = ge.Buffer(memory.contents if as_declared else size, "COPY_SRC | COPY_DST")
        saving: list[ge.Command] = [ge.Copy(memory, spare, size=size)]
        restoring: list[ge.Command] = [ge.Copy(spare, memory, size=size)]
    else:
        twin = replace(memory, label="", usage=f"{memory.usage} | COPY_SRC | COPY_DST")
        levels = [
            (ge.Region(memory, mip_level=level), ge.Region(twin, mip_level=level))
            for level in range(memory.mip_levels)
        ]
        saving = [ge.Copy(ours, copy) for ours, copy in levels]
        restoring = [ge.Copy(copy, ours) for ours, copy in levels]
    return [] if as_declared else saving, restoring


def _by_memory(found: list[Access]) -> dict[Memory, list[Access]]:
    grouped: dict[Memory, list[Access]] = {}
    for access in found:
        grouped.setdefault(access.memory, []).append(access)
    return grouped


def _writes(found: list[Access]) -> bool:
    return any(access.writes for access in found)


def _handle(table: ObjectTable, memory: Memory) -> str:
    if isinstance(memory, ge.Buffer):
        return buffer_handle(table, memory)
    return texture_handle(table, memory)
