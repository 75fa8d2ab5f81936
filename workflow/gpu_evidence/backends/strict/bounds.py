"""Checks each index of an access against the size of what it indexes."""

from functools import partial

from ...wgsl import types
from ...wgsl.references import Step, spell
from ...wgsl.tokens import WgslError
from .accesses import Access, held
from .rewrite import Note, Observation, Rewrite, signed

_PARTS = {types.Array: "elements", types.Vector: "components", types.Matrix: "columns"}
_CURE = "Guard the access with an `if`, or clamp the index. `select` evaluates both of its values."


def check_bounds(rewrite: Rewrite, access: Access, checked: list[Step]) -> list[str]:
    """Statements that also set `ge__inside`."""
    if not checked:
        return ["let ge__inside = true;"]
    statements, fits = [], []
    for step in checked:
        depth = access.path.steps.index(step)
        index, size = held(step), _size(rewrite, access, depth)
        explain = partial(_explain, rewrite, access, depth)
        # Nothing is empty in WGSL, so an index that does not fit is not zero.
        statements.append(rewrite.probe(explain, f"{index} >= {size}", [index], fixed=size))
        fits.append(f"({index} < {size})")
    return [*statements, f"let ge__inside = {' & '.join(fits)};"]


def element_count(rewrite: Rewrite, container: types.Indexable) -> int | None:
    """None for a runtime-sized array."""
    if isinstance(container, types.Array) and container.override_count:
        return rewrite.module.integer(container.override_count, rewrite.overrides)
    return container.count


def _size(rewrite: Rewrite, access: Access, depth: int) -> str:
    container = access.path.steps[depth].container
    assert not isinstance(container, types.Struct)
    if count := element_count(rewrite, container):
        return f"{count}u"
    return f"arrayLength(&{spell(access.path, rewrite.module, {}, depth)})"


def _explain(rewrite: Rewrite, access: Access, depth: int, note: Note) -> Observation:
    index, size, _ = note.details
    step = access.path.steps[depth]
    assert step.index
    try:
        is_unsigned = rewrite.inference.type_of(step.index) == types.U32
    except WgslError:
        is_unsigned = False
    whole = spell(access.path, rewrite.module, {}, depth)
    verb = "reads" if access.action == "loads" else access.action
    message = (
        f"{rewrite.who(note)} {verb} `{whole}[{index if is_unsigned else signed(index)}]`, "
        f"but `{whole}` has {size} {_PARTS[type(step.container)]}"
    )
    cure = _CURE
    if is_unsigned and -(1 << 16) < signed(index) < 0:
        cure = f"That is {signed(index)} as a u32: a subtraction went below zero. {_CURE}"
    return Observation("bounds", rewrite.line(access.node), f"{verb} {whole}", message, cure)
