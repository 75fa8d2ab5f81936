"""Keeps a case or a variant from passing on what another left in a buffer or a texture."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from .. import api as ge
from ..errors import unknown
from .access import ZEROS, Access, Memory, accesses, by_memory, variant_accesses
from .copies import copy_whole, spare_for, submitted
from .objects import ObjectTable
from .resources import memory_handle
from .schema import ENCODER, Call, Case, ref
from .webgpu import BUFFER_USAGES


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
        for memory, own in by_memory(found).items():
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
                renewed.append(memory_handle(self._table, memory))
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


class BetweenVariants:
    """Saves the state before a timing, and brings parts of it back for each variant.

    `earlier` is what the case has done so far.
    """

    def __init__(
        self, table: ObjectTable, variants: Sequence[ge.Variant], earlier: list[Access]
    ) -> None:
        self._table = table
        self._used = [by_memory(variant_accesses(table, variant)) for variant in variants]
        self._before = by_memory(access for access in earlier if access.writes)
        self._rivals = {a.by for used in self._used for each in used.values() for a in each}
        self._restorers: dict[Memory, list[Call]] = {}
        self._saving: list[Call] = []

    def left_by_rivals(self, variant: int) -> list[Memory]:
        others = [used for index, used in enumerate(self._used) if index != variant]
        return [
            memory
            for memory in self._used[variant]
            if self._is_rehearsed(memory) or any(_writes(used.get(memory, [])) for used in others)
        ]

    def restoring(self, variant: int, memories: Iterable[Memory]) -> list[Call]:
        """What the variant replaces before anything else needs no restoring."""
        needed = [m for m in memories if self._used[variant][m][0].how != "replaces"]
        return submitted(call for memory in needed for call in self._restorer(memory))

    def saving(self) -> list[Call]:
        """For all that `restoring` has been asked for."""
        return submitted(self._saving)

    def _is_rehearsed(self, memory: Memory) -> bool:
        users = (used[memory] for used in self._used if memory in used)
        return _only_rehearsed(self._before.get(memory, []), self._rivals) and all(
            map(_writes, users)
        )

    def _restorer(self, memory: Memory) -> list[Call]:
        if memory not in self._restorers:
            table, handle = self._table, memory_handle(self._table, memory)
            if _starts_as_zeros(memory) and (
                memory not in self._before or self._is_rehearsed(memory)
            ):
                table.descriptor_of(handle)["usage"] |= BUFFER_USAGES["COPY_DST"]
                self._restorers[memory] = [Call(ENCODER, "clearBuffer", [ref(handle)])]
                return self._restorers[memory]
            spare = spare_for(table, handle, "before the timing")
            if self._is_rehearsed(memory):
                declared = replace(memory, label="", usage=f"{memory.usage} | COPY_SRC")
                spare = memory_handle(table, declared)
            else:
                self._saving += copy_whole(table, handle, handle, spare)
            self._restorers[memory] = copy_whole(table, handle, spare, handle)
        return self._restorers[memory]


def _only_rehearsed(writes: list[Access], rivals: set[object]) -> bool:
    """Whether all that was written earlier is the variants' own work, and so no input to them."""
    work = [w for w in writes if w.by != ZEROS or not _starts_as_zeros(w.memory)]
    return bool(work) and all(w.by in rivals - {None, ZEROS} for w in work)


def _starts_as_zeros(memory: Memory) -> bool:
    return isinstance(memory, ge.Buffer) and not isinstance(memory.contents, np.ndarray)


def _writes(found: list[Access]) -> bool:
    return any(access.writes for access in found)
