"""Checks each access to shared memory against the shadow. `races.wgsl` has the method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import NamedTuple

from ...wgsl import syntax, types
from ...wgsl.references import Step, spell
from .accesses import BARRIERS, Access, Action
from .bounds import element_count
from .rewrite import Note, Observation, Rewrite
from .shadow import Part, Way, shadowed_steps

SLOTS = 64

_BARRIERS = {space: barrier for barrier, space in BARRIERS.items()}


class Site(NamedTuple):
    line: int
    action: Action

    @property
    def blame(self) -> tuple[bool, int]:
        """Of two sites in a race, the one that overwrites is named first, or else the later."""
        return self.action in ("writes", "stores to"), self.line


@dataclass
class Shared:
    """A variable in workgroup memory or in writable storage, or a texture that may be written."""

    declaration: syntax.Declaration
    space: str
    number: int
    """Its place in the header, unless it is in workgroup memory."""
    shadow: Part = field(default_factory=Part)
    start: int = 0
    """Of its shadow in a slot of the pool, if it is in workgroup memory."""
    sites: list[Site] = field(default_factory=list)


class Races:
    def __init__(self, rewrite: Rewrite, accesses: dict[Access, Shared]) -> None:
        self._rewrite, self._accesses = rewrite, accesses
        self._variables = list({each.declaration: each for each in accesses.values()}.values())
        for access, variable in accesses.items():
            variable.shadow.add(access)
            if (site := self._site(access)) not in variable.sites:
                variable.sites.append(site)
        self.slot_words = 0
        for variable in self._variables:
            variable.shadow.lay_out(partial(element_count, rewrite))
            if variable.space == "workgroup":
                variable.start = self.slot_words
                self.slot_words += variable.shadow.words
        self._lanes = prod(rewrite.module.workgroup_size(rewrite.entry, rewrite.overrides))
        self._lane_bits = (self._lanes - 1).bit_length()
        self._site_bits = max((len(each.sites) for each in self._variables), default=0).bit_length()

    def shadowed(self, space: str) -> list[Shared]:
        variables = (each for each in self._variables if each.space == space)
        return [each for each in variables if each.shadow.words or each.shadow.words_per_element]

    def constants(self) -> dict[str, int]:
        return {
            "LANES": self._lanes,
            "LANE_BITS": self._lane_bits,
            "SITE_BITS": self._site_bits,
            "SLOTS": SLOTS,
            "SLOT_WORDS": self.slot_words,
        }

    def prologue(self) -> list[str]:
        statements = [
            "ge__workgroup_clock = ge__new_clock(ge__lane, 0u, 1u);",
            "ge__storage_clock = ge__new_clock(ge__lane, ge__group, ge__groups);",
            "ge__handle_clock = ge__storage_clock;",
            "_ = &ge__shadow;",
        ]
        if self.slot_words:
            statements.append("ge__borrow_slot(ge__lane, ge__group);")
        return statements

    def epilogue(self) -> Iterator[str]:
        if self.slot_words:
            yield "ge__return_slot(ge__lane);"
        for space in _BARRIERS:
            for variable in self.shadowed(space):
                explain = partial(self._explain_overflow, variable)
                yield self._rewrite.probe(explain, f"!ge__{space}_clock.running")

    def check(self, access: Access, index_of: Callable[[Step], str]) -> list[str]:
        variable = self._accesses[access]
        clock = f"ge__{variable.space}_clock"
        site = variable.sites.index(self._site(access)) + 1
        statements: list[str] = []
        part = variable.shadow
        for step in [*shadowed_steps(access), None]:
            statements += _meetings(part, Way(access.action, whole=step is None), clock, site)
            if step:
                part = part.parts[step.member]
                further = f" + {index_of(step)} * {part.words}u" if step.index else ""
                statements.append(f"ge__at += {part.offset}u{further};")
        if all(statement.startswith("ge__at") for statement in statements):
            return []
        if variable.space == "workgroup":
            start = f"ge__workgroup_shadow + {variable.start}u"
        else:
            start = f"ge__header.variables[{variable.number}].shadow"
        strides = _strides(access)
        element = " + ".join([f"{index_of(step)} * {strides[step]}u" for step in strides] or ["0u"])
        explain, mask = partial(self._explain, access), f"{clock}.workgroup_mask"
        return [
            f"var ge__at = {start};",
            "var ge__other = 0u;",
            f"if ge__inside & {clock}.running & (ge__at != 0u) {{",
            *statements,
            "}",
            self._rewrite.probe(explain, "ge__other != 0u", ["ge__other", element], fixed=mask),
        ]

    def _explain(self, access: Access, note: Note) -> Observation:
        rewrite, variable = self._rewrite, self._accesses[access]
        stamp, element, workgroup_mask = note.details
        _, group, *grid = note.invocation
        lane = (stamp >> self._site_bits) % (1 << self._lane_bits)
        other_group = stamp >> (32 - workgroup_mask.bit_count()) if workgroup_mask else group
        other_site = variable.sites[stamp % (1 << self._site_bits) - 1]
        sides = [
            (self._site(access), rewrite.who(note)),
            (other_site, rewrite.who(Note((), (lane, other_group, *grid)))),
        ]
        # Both sides may see the race. It is filed under the write, so that it is one finding.
        (other, someone_else), (blamed, someone) = sorted(sides, key=lambda side: side[0].blame)
        indices = {}
        for step, stride in _strides(access).items():
            indices[step], element = divmod(element, stride)
        part = f"`{spell(access.path, rewrite.module, indices, len(shadowed_steps(access)))}`"
        if access.is_texel:
            (number,) = indices.values()
            part = f"texel {number} of `{variable.declaration.name}` (counted row by row)"
        message = (
            f"{someone} {blamed.action} {part}, and {someone_else} {other.action} it at "
            "{other}, with nothing to order the two"
        )
        cure = _cure(variable.space, {blamed.action, other.action}, other_group == group)
        if len(shadowed_steps(access)) < len(access.path.steps):
            cure += " A write to one component of a vector counts as a write to all."
        return Observation(
            "race", blamed.line, variable.declaration.name, message, cure, other.line
        )

    def _site(self, access: Access) -> Site:
        return Site(self._rewrite.line(access.node), access.action)

    def _explain_overflow(self, variable: Shared, note: Note) -> Observation:
        name = variable.declaration.name
        message = f"races on `{name}`: there are too many invocations and barriers to tell apart"
        return Observation("unchecked", self._rewrite.line(variable.declaration), name, message)


def _meetings(part: Part, way: Way, clock: str, site: int) -> Iterator[str]:
    """Leaves a stamp before it looks for others, so that of two threads one sees the other."""
    if way not in part.records:
        return
    own = f"{clock}, ge__at + {part.records[way]}u, {site}u"
    if way.words == 1:
        yield f"ge__other = ge__either(ge__other, ge__replace_last({own}));"
    else:
        yield f"ge__join_set({own});"
    for other, offset in part.records.items():
        if other != way and way.clashes_with(other):
            check = "ge__check_last" if other.words == 1 else "ge__check_set"
            yield f"ge__other = ge__either(ge__other, {check}({clock}, ge__at + {offset}u));"


def _strides(access: Access) -> dict[Step, int]:
    """They fold the indices of an access into one number, from which `divmod` gets them back."""
    return {
        step: step.container.stride
        for step in shadowed_steps(access)
        if not isinstance(step.container, types.Struct)
    }


def _cure(space: str, actions: set[Action], same_workgroup: bool) -> str:
    if space == "handle":
        return (
            "Give each invocation its own texels, or split the work into two dispatches. "
            "Only `textureBarrier()` orders a texture, and only within a workgroup."
        )
    if not same_workgroup:
        if "updates" in actions:
            return "No barrier orders two workgroups. Store the value in an earlier dispatch."
        return (
            "No barrier orders two workgroups. Give each its own elements, use an atomic, "
            "write to a second buffer, or split the work into two dispatches."
        )
    wrong = _BARRIERS["storage" if space == "workgroup" else "workgroup"]
    barrier = f"`{_BARRIERS[space]}()` between the two; `{wrong}()` orders no {space} memory."
    if actions == {"writes"}:
        return f"Let one invocation write it, use an atomic, or put a {barrier}"
    return f"Put a {barrier}"
