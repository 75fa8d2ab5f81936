"""Marks the words of a buffer that a shader writes, so that the rest can be counted."""

from collections.abc import Callable

from ...wgsl import types
from ...wgsl.references import Step
from .accesses import Access

WRITING = ("writes", "stores to", "updates")


def mark_written(
    access: Access, stored: types.Stored, variable: int, index_of: Callable[[Step], str]
) -> list[str]:
    """`stored` is the type that is written, and `variable` the place in the header."""
    steps, terms = access.path.steps, [f"{sum(step.member_offset for step in access.path.steps)}u"]
    size = stored.size
    for step in steps:
        if step.index and not isinstance(step.container, types.Struct):
            terms.append(f"{index_of(step)} * {step.container.stride}u")
            # An element's padding counts as written with it.
            size = step.container.stride if step is steps[-1] else size
    words = types.round_up(4, size) // 4
    statements = []
    for first in range(0, words, 32):
        arguments = f"ge__marks, ge__word + {first}u, {(1 << min(32, words - first)) - 1}u"
        statements.append(f"ge__mark({arguments});")
        if size > stored.alignment:
            statements.append(f"ge__mark_rest({arguments});")
    return [
        f"let ge__marks = ge__header.variables[{variable}].marks;",
        f"let ge__word = ({' + '.join(terms)}) / 4u;",
        "if ge__inside & (ge__marks != 0u) {",
        *statements,
        "}",
    ]
