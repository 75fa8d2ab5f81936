"""Makes a comparison independent of where its buffers happen to lie in memory.

On an H100 that alone makes one of two equal variants up to 2% slower, the same way in every run.
"""

from typing import Any

from msgspec import convert, to_builtins
from msgspec.structs import replace

from .copies import copy_whole, create_like, holds_memory, submitted
from .objects import ObjectTable
from .schema import MOVED, PAGE, Call, Creation, Time, Variant


def add_twin(table: ObjectTable, time: Time) -> None:
    """The A/A control gets its own of whatever the first variant does not share with the second."""
    first, second = (table.used_by(_work(variant)) for variant in time.variants[:2])
    canvases = table.made_from(h for h in first if table.objects[h].calls[0].on == PAGE)
    own = sorted(first - second - canvases)
    names = {handle: f"twin of {handle}#{len(table.objects)}" for handle in own}
    filling: list[Call] = []
    for handle, twin in names.items():
        creation = table.objects[handle]
        if holds_memory(table, handle):
            table.objects[twin] = Creation([create_like(table, handle, twin)])
            filling += copy_whole(table, handle, handle, twin)
        else:
            table.objects[twin] = convert(_renamed(to_builtins(creation), names), Creation)
        if handle in table.shaders:
            table.shaders[twin] = table.shaders[handle]
    timed_part = replace(time.variants[0], reads=[], restore=[], probe=None)
    time.twin = convert(_renamed(to_builtins(timed_part), names), Variant)
    time.twin_filling = submitted(filling)


def add_moves(table: ObjectTable, time: Time) -> None:
    arms = [*time.variants, *([time.twin] if time.twin else [])]
    used = table.used_by([[arm.writes, arm.body, arm.before, arm.after] for arm in arms])
    moved = sorted(handle for handle in used if holds_memory(table, handle))
    time.moves = {
        handle: [
            create_like(table, handle, MOVED),
            *submitted(copy_whole(table, handle, handle, MOVED)),
        ]
        for handle in moved
    }
    time.holders = sorted(table.made_from(moved) - set(moved))


def _work(variant: Variant) -> list[list[Call]]:
    return [variant.setup, variant.writes, variant.before, variant.body, variant.after]


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, list | tuple):
        return [_renamed(item, names) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: names.get(item, item)
        if key in ("$object", "on", "result") and isinstance(item, str)
        else _renamed(item, names)
        for key, item in value.items()
    }
