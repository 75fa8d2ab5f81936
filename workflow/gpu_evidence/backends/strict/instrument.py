"""Rewrites one entry point of a valid shader so that it reports what WGSL leaves undefined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...wgsl import syntax, types
from ...wgsl.for_wgpu import for_wgpu
from ...wgsl.module import Overrides, read_module
from ...wgsl.pointer_parameters import without_pointer_parameters
from ...wgsl.references import Step
from ...wgsl.tokens import WgslError, line_of
from .accesses import BARRIERS, Access, AccessFinder, held
from .bounds import check_bounds
from .loops import check_loops
from .marks import WRITING, mark_written
from .races import SLOTS, Races, Shared
from .rewrite import NOTE_WORDS, Note, Observation, Probe, Rewrite
from .texels import NO_TEXEL

# In group 0, at the top of WebGPU's range, so that no bind group is taken from the author.
HEADER_BINDINGS = {"compute": 996, "vertex": 996, "fragment": 997}
KEPT_BINDING, SHADOW_BINDING = 998, 999

_INPUTS = {
    "compute": {
        "local_invocation_index": "u32",
        "workgroup_id": "vec3u",
        "num_workgroups": "vec3u",
    },
    "vertex": {"vertex_index": "u32", "instance_index": "u32"},
    "fragment": {"position": "vec4f"},
}
_IDENTITY = {
    "compute": [
        "let ge__lane = {local_invocation_index};",
        "let ge__grid = {num_workgroups};",
        "let ge__group = dot({workgroup_id}, vec3u(1u, ge__grid.x, ge__grid.x * ge__grid.y));",
        "let ge__groups = ge__grid.x * ge__grid.y * ge__grid.z;",
        "ge__invocation = vec4u(ge__lane, ge__group, ge__grid.xy);",
    ],
    "vertex": ["ge__invocation = vec4u({vertex_index}, {instance_index}, 0u, 0u);"],
    "fragment": ["ge__invocation = vec4u(vec2u({position}.xy), 0u, 0u);"],
}


@dataclass(frozen=True)
class StorageVariable:
    """A buffer or texture that the entry point may write. The header has them in this order."""

    name: str
    line: int
    group: int
    binding: int
    fixed_words: int
    words_per_element: int
    stride: int
    is_texture: bool

    def shadow_words(self, bound_size: int) -> int:
        """The size is in bytes, or in texels."""
        return self.fixed_words + bound_size // self.stride * self.words_per_element


@dataclass(frozen=True)
class Instrumented:
    code: str
    """Ready for wgpu. Its entry point has the same name, inputs and outputs."""
    stage: str
    line: int
    """Of the entry point."""
    probes: list[Probe]
    remarks: list[Observation]
    groups: frozenset[int]
    """The bind groups that the entry point uses of its own."""
    storage: list[StorageVariable]
    has_shadow: bool
    pool_words: int
    """The start of the shadow, which serves workgroup memory and needs no clearing."""

    def observations(self, findings: Sequence[int]) -> Iterator[Observation]:
        """From the `NOTE_WORDS` words of each probe."""
        for number, probe in enumerate(self.probes):
            flag, *note = findings[number * NOTE_WORDS : (number + 1) * NOTE_WORDS]
            if flag:
                yield probe(Note(tuple(note[:3]), tuple(note[3:])))


class CannotFollow(Exception):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


def instrument(code: str, stage: str, entry: str | None, overrides: Overrides) -> Instrumented:
    """Raises `CannotFollow` if no part of the entry point can be checked."""
    try:
        module, origins = without_pointer_parameters(read_module(code))
    except WgslError as error:
        raise CannotFollow(str(error), line_of(code, error.offset)) from None
    if not (function := module.entry_point(stage, entry)):
        raise CannotFollow("the entry point was not found", 1)
    rewrite = Rewrite(module, origins, function, overrides)
    try:
        return _Instrumenter(rewrite, stage).result()
    except WgslError as error:
        raise CannotFollow(str(error), origins[line_of(module.code, error.offset) - 1]) from None
    except RecursionError:
        raise CannotFollow("an expression is nested too deeply", rewrite.line(function)) from None


class _Instrumenter:
    def __init__(self, rewrite: Rewrite, stage: str) -> None:
        self._rewrite, self._module, self._stage = rewrite, rewrite.module, stage
        self._finder = AccessFinder(rewrite)
        self._variables: dict[syntax.Declaration, Shared] = {}

    def result(self) -> Instrumented:
        rewrite = self._rewrite
        # Its probe comes first, since `ge__hand_over` is then cut short too.
        loop_check = check_loops(rewrite)
        self._visit_functions()
        shared = {
            access: self._shared(access.path.variable)
            for access in self._finder.accesses
            if access.path.variable and (access.is_texel or self._finder.is_shared(access.path))
        }
        races = Races(rewrite, shared if self._stage == "compute" else {})
        has_shadow = any(map(races.shadowed, BARRIERS.values()))
        for access in self._finder.accesses:
            self._define_access(access, shared.get(access), races if has_shadow else None)
        for index in sorted(self._finder.holds, key=lambda each: each.start):
            rewrite.edits.append(f"var<private> ge__index{index.start}: u32;")
            body = [f"ge__index{index.start} = index;", "return index;"]
            rewrite.define(f"ge__hold{index.start}", "index: u32", "u32", body)
        for barrier, space in BARRIERS.items():
            rewrite.define(f"ge__{barrier}", "", None, [f"{barrier}();", *_tick(space, has_shadow)])
        self._wrap_entry_point(races if has_shadow else None, loop_check)
        self._define_next_note()
        storage = [
            self._storage(each) for each in self._variables.values() if each.space != "workgroup"
        ]
        constants = {
            "HEADER_BINDING": HEADER_BINDINGS[self._stage],
            "KEPT_BINDING": KEPT_BINDING,
            "SHADOW_BINDING": SHADOW_BINDING,
            "VARIABLES": max(1, len(storage)),
            **races.constants(),
        }
        for name, value in constants.items():
            rewrite.edits.append(f"const ge__{name} = {value}u;")
        library = [_library("log.wgsl"), _library("races.wgsl") if has_shadow else ""]
        code = "\n".join([for_wgpu(rewrite.edits.applied()), *library])
        pool_words = SLOTS * (1 + races.slot_words)
        return Instrumented(
            code,
            self._stage,
            rewrite.line(rewrite.entry),
            rewrite.probes,
            rewrite.remarks,
            self._groups(),
            storage,
            has_shadow,
            pool_words,
        )

    def _visit_functions(self) -> None:
        used = self._module.used_by(self._rewrite.entry)
        for node in self._module.declared.values():
            if isinstance(node, syntax.Function):
                if node in used:
                    self._finder.visit(node.body)
                else:
                    self._rewrite.edits.replace(node, "")

    def _groups(self) -> frozenset[int]:
        used = self._module.used_by(self._rewrite.entry)
        variables = (node for node in used if isinstance(node, syntax.Declaration))
        groups = (self._module.number(variable, "group") for variable in variables)
        return frozenset(group for group in groups if group is not None)

    def _shared(self, declaration: syntax.Declaration) -> Shared:
        if declaration not in self._variables:
            number = sum(each.space != "workgroup" for each in self._variables.values())
            space = self._module.space(declaration) or ""
            self._variables[declaration] = Shared(declaration, space, number)
        return self._variables[declaration]

    def _storage(self, variable: Shared) -> StorageVariable:
        declaration, module = variable.declaration, self._module
        assert declaration.type
        is_texture = variable.space == "handle"
        tail = None if is_texture else module.stored_type(declaration.type)
        if isinstance(tail, types.Struct):
            tail = tail.members[-1].type
        return StorageVariable(
            declaration.name,
            self._rewrite.line(declaration),
            module.number(declaration, "group") or 0,
            module.number(declaration, "binding") or 0,
            variable.shadow.words,
            variable.shadow.words_per_element,
            tail.stride if isinstance(tail, types.Array) else 1,
            is_texture,
        )

    def _index_of(self, step: Step) -> str:
        assert step.index
        if step.index in self._finder.holds:
            return held(step)
        return f"{self._module.integer(step.index)}u"

    def _define_access(self, access: Access, variable: Shared | None, races: Races | None) -> None:
        rewrite = self._rewrite
        if access.is_texel:
            body = [f"let ge__inside = ge__value != {NO_TEXEL};"]
            body += races.check(access, lambda step: "ge__value") if races else []
        else:
            body = self._check_memory(access, variable, races)
        if variable and self._stage != "compute" and access.action in ("writes", "stores to"):
            name = variable.declaration.name
            rewrite.leave_unchecked(access.node, f"races on `{name}` in a {self._stage} shader")
        signature, body = f"ge__value: {access.carried}", [*body, "return ge__value;"]
        rewrite.define(access.function, signature, access.carried, body)

    def _check_memory(
        self, access: Access, variable: Shared | None, races: Races | None
    ) -> list[str]:
        rewrite = self._rewrite
        checked = [step for step in access.path.steps if step.index in self._finder.holds]
        body = check_bounds(rewrite, access, checked)
        if access.barrier:
            body += _tick("workgroup", races is not None)
        if variable and races:
            body += races.check(access, self._index_of)
        if variable and variable.space == "storage" and access.action in WRITING:
            is_atomic = isinstance(access.node, syntax.Call)
            stored = types.U32 if is_atomic else rewrite.inference.type_of(access.node)
            assert isinstance(stored, types.Stored)
            body += mark_written(access, stored, variable.number, self._index_of)
        return body

    def _define_next_note(self) -> None:
        steps = [
            f"ge__found = ge__or_earlier(ge__found, {probe}u, ge__first, {details});"
            for probe, details in reversed(list(enumerate(self._rewrite.details)))
        ]
        body = ["var ge__found = vec4u();", *steps, "return ge__found;"]
        self._rewrite.define("ge__next_note", "ge__first: u32", "vec4u", body)

    def _wrap_entry_point(self, races: Races | None, loop_check: list[str]) -> None:
        """The entry point becomes a plain function, so that code can follow each of its returns."""
        rewrite, entry, text = self._rewrite, self._rewrite.entry, self._module.text
        plain = ", ".join(f"{each.name}: {text(each.type)}" for each in entry.parameters)
        result = f" -> {text(entry.result)}" if entry.result else ""
        head = syntax.Node(entry.start, entry.body.start)
        rewrite.edits.replace(head, f"fn ge__body({plain}){result} ")

        inputs, added = {}, ""
        for name, declared in _INPUTS[self._stage].items():
            inputs[name] = self._module.built_in_input(entry, name) or f"ge__{name}"
            if inputs[name].startswith("ge__"):
                added += f"@builtin({name}) ge__{name}: {declared}, "
        call = f"ge__body({', '.join(each.name for each in entry.parameters)});"
        body = [
            *(line.format(**inputs) for line in _IDENTITY[self._stage]),
            *(races.prologue() if races else []),
            f"let ge__result = {call}" if entry.result else call,
            *loop_check,
            *(races.epilogue() if races else []),
            "ge__hand_over();",
            "return ge__result;" if entry.result else "",
        ]
        code, split = self._module.code, entry.parameters_start
        signature = code[head.start : split] + added + code[split : head.end]
        rewrite.edits.append("\n  ".join([signature + "{", *body]) + "\n}")


def _tick(space: str, has_shadow: bool) -> list[str]:
    return [f"ge__{space}_clock = ge__after_barrier(ge__{space}_clock);"] if has_shadow else []


@cache
def _library(name: str) -> str:
    return Path(__file__).with_name(name).read_text()
