"""Zeroes workgroup memory. WGSL promises that, but wgpu-native does it on no adapter."""

from collections.abc import Iterator

from . import syntax, types
from .edits import Edits
from .module import Module


def zero_workgroup_memory(module: Module, edits: Edits) -> None:
    """Each entry point first clears the variables that it uses, with all its invocations."""
    for entry in module.entry_points("compute"):
        variables = module.variables(entry, "workgroup")
        size = entry.attribute("workgroup_size")
        if not variables or not size:
            continue
        function, lane, i = map(module.fresh_name, (f"zero_{entry.name}", "lane", "i"))
        lanes = _product([f"u32({module.text(side)})" for side in size.arguments])
        clearing = "".join(
            f"  for (var {i} = {lane}; {i} < {_product(counts)}; {i} += {lanes}) {{ {store}; }}\n"
            if counts
            else f"  if {lane} == 0u {{ {store}; }}\n"
            for variable in variables
            if variable.type
            for store, counts in _stores(
                module, variable.name, module.stored_type(variable.type), i, []
            )
        )
        edits.append(f"fn {function}({lane}: u32) {{\n{clearing}  workgroupBarrier();\n}}")
        if not (index := module.built_in_input(entry, "local_invocation_index")):
            index = lane
            edits.insert(entry.parameters_start, f"@builtin(local_invocation_index) {lane}: u32, ")
        edits.insert(entry.body.inside, f" {function}({index});")


def _stores(
    module: Module, place: str, stored: types.Stored, i: str, counts: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """A statement for each innermost part of `place`, and the sizes of the arrays around that part.

    The one index `i` runs through all of these arrays.
    """
    match stored:
        case types.Array():
            count = _count(module, stored)
            index = f"{i} / ({_product(counts)}) % {count}" if counts else f"{i} % {count}"
            yield from _stores(module, f"{place}[{index}]", stored.element, i, [*counts, count])
        case types.Struct():
            for member in stored.members:
                yield from _stores(module, f"{place}.{member.name}", member.type, i, counts)
        case types.Atomic():
            yield f"atomicStore(&{place}, {stored.scalar}())", counts
        case _:
            yield f"{place} = {stored}()", counts


def _count(module: Module, array: types.Array) -> str:
    size: syntax.Expression | None = array.override_count
    return f"u32({module.text(size)})" if size else f"{array.count}u"


def _product(factors: list[str]) -> str:
    return " * ".join(factors)
