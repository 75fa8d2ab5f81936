"""Removes the pointer parameters that browsers take and wgpu does not.

Those are pointers into storage, uniform or workgroup memory, and pointers to a part of a variable.
`f(&a[i].b)` becomes a call with the index alone, to a copy of `f` that makes the pointer itself.
"""

from itertools import pairwise

from . import syntax, types
from .edits import Edits
from .inference import Inference
from .module import Module, read_module
from .references import Path, path_of
from .syntax import Expression, Function, Name
from .tokens import line_of

_PASSABLE_SPACES = ("function", "private")


def without_pointer_parameters(module: Module) -> tuple[Module, list[int]]:
    """Also gives, for each line of the result, the number of the line that it came from."""
    origins = list(range(1, module.code.count("\n") + 2))
    module = _without_aliases(module)
    # The calls within a copy are seen to in the next round.
    while "ptr" in module.code and (round_ := _Round(module, origins)).redirect_calls():
        module = read_module(round_.edits.applied())
    edits = Edits(module)
    for node in module.declared.values():
        if isinstance(node, Function) and _takes_shared_pointer(module, node):
            edits.replace(node, "")
    return read_module(edits.applied()), origins


def _without_aliases(module: Module) -> Module:
    """Generated code spells types out, and wgpu tells an array of `u32` from one of its alias."""
    if "alias" not in module.code:
        return module
    edits = Edits(module)
    for node in module.unit.walk():
        if isinstance(node, syntax.Name) and isinstance(node.declaration, syntax.Alias):
            meant = module.type_named(node)
            if isinstance(meant, types.Stored) and not getattr(meant, "override_count", None):
                edits.replace(node, str(meant))
    return read_module(edits.applied())


def _takes_shared_pointer(module: Module, function: Function) -> bool:
    declared = (module.type_named(parameter.type) for parameter in function.parameters)
    return any(isinstance(t, types.Pointer) and t.space not in _PASSABLE_SPACES for t in declared)


class _Round:
    def __init__(self, module: Module, origins: list[int]) -> None:
        self._module, self._origins, self._inference = module, origins, Inference(module)
        self.edits = Edits(module)
        self._copies: dict[tuple[object, ...], str] = {}
        self._held: set[Expression] = set()

    def redirect_calls(self) -> bool:
        """False if no call needed it."""
        for caller in self._module.declared.values():
            if isinstance(caller, Function) and not _takes_shared_pointer(self._module, caller):
                for node in caller.body.walk():
                    match node:
                        case syntax.Call(callee=Name(declaration=Function() as callee)):
                            self._redirect(node, callee)
        return bool(self._copies)

    def _redirect(self, call: syntax.Call, callee: Function) -> None:
        remade: dict[syntax.Field, tuple[str, str]] = {}
        for parameter, argument in zip(callee.parameters, call.arguments, strict=False):
            pointer = self._module.type_named(parameter.type)
            if isinstance(pointer, types.Pointer):
                path = path_of(argument, self._inference)
                if path.steps or pointer.space not in _PASSABLE_SPACES:
                    remade[parameter] = self._pass_in_parts(parameter, pointer, argument, path)
        if remade:
            key = tuple(remade.items())
            if key not in self._copies:
                self._copies[key] = self._copy(callee, remade)
            self.edits.replace(call.callee, self._copies[key])

    def _pass_in_parts(
        self, parameter: syntax.Field, pointer: types.Pointer, argument: Expression, path: Path
    ) -> tuple[str, str]:
        """Edits the argument. Gives the parameters that take it, and the pointer made of them."""
        root, passed, received = self._module.text(path.root), "", ""
        if pointer.space in _PASSABLE_SPACES:
            passed = f"&{root}, " if path.variable else f"{root}, "
            root = self._module.fresh_name(f"whole_{parameter.name}")
            received = f"{root}: ptr<{pointer.space}, {self._inference.behind(path.root)}>, "
            root = f"(*{root})"
        array = self._module.fresh_name(f"indices_{parameter.name}")
        indices = [step.index for step in path.steps if step.index]
        place = root + "".join(
            f"[{array}[{1 + indices.index(step.index)}]]" if step.index else f".{step.member}"
            for step in path.steps
        )
        # The array starts with a zero because it may not be empty.
        earlier = "".join(f", {self._hold(each)}" for each in indices if each.end < argument.start)
        own = [each for each in indices if each.start > argument.start]
        edges = [argument.start, *(edge for i in own for edge in (i.start, i.end)), argument.end]
        gaps = list(pairwise(edges))[::2]
        for number, (start, end) in enumerate(gaps):
            before = ")" if number else f"{passed}array(0u{earlier}"
            after = ", u32(" if number < len(own) else ")"
            self.edits.replace(syntax.Node(start, end), before + after)
        return f"{received}{array}: array<u32, {1 + len(indices)}>", f"&{place}"

    def _hold(self, index: Expression) -> str:
        """A variable with the value that an index had when a `let` made a pointer from it."""
        variable, function = (self._module.fresh_name(f"{w}{index.start}_") for w in ("at", "hold"))
        if index not in self._held:
            self._held.add(index)
            self.edits.insert(index.start, f"{function}(u32(")
            self.edits.insert(index.end, "))")
            holding = f"fn {function}(i: u32) -> u32 {{ {variable} = i; return i; }}"
            self._append(f"var<private> {variable}: u32; {holding}", index)
        return variable

    def _copy(self, function: Function, remade: dict[syntax.Field, tuple[str, str]]) -> str:
        name = self._module.fresh_name(f"{function.name}_{len(self._copies)}_")
        edits = Edits(self._module)
        edits.replace(syntax.Node(function.start, function.parameters_start), f"fn {name}(")
        # All pointers are made before any is named, since one's name may be another's variable.
        made = {each: self._module.fresh_name(f"pointer_{each.name}") for each in remade}
        for parameter, (received, pointer) in remade.items():
            edits.replace(parameter, received)
            edits.insert(function.body.inside, f" let {made[parameter]} = {pointer};")
        for parameter in remade:
            edits.insert(function.body.inside, f" let {parameter.name} = {made[parameter]};")
        text = edits.applied()
        self._append(
            text[function.start : len(text) - len(self._module.code) + function.end], function
        )
        return name

    def _append(self, declaration: str, origin: syntax.Node) -> None:
        first = line_of(self._module.code, origin.start) - 1
        self._origins += self._origins[first : first + declaration.count("\n") + 1]
        self.edits.append(declaration)
