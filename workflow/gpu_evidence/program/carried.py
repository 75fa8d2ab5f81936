"""Finds what one repeat of a variant may hand on to the next, and makes the probe for it."""

from msgspec.structs import replace

from .. import api as ge
from ..timing.protocol import most_repeats
from ..wgsl.loads import loaded_bindings
from .access import Access, Memory, accesses, by_memory
from .commands import OPEN, SUBMIT, encode
from .copies import copy_whole, spare_for, submitted
from .markers import markers_around
from .objects import ObjectTable
from .resources import memory_handle, shader_handle
from .schema import Probe, Variant


def carried_by(table: ObjectTable, variant: ge.Variant) -> dict[Memory, str]:
    """What a repeat may read after an earlier one wrote it, each with a name for messages."""
    # Writes are all made before the first repeat.
    commands = [part for part in (*variant.reset, *variant.work) if isinstance(part, ge.Command)]
    carried = {}
    for memory, each in by_memory(accesses(table, commands)).items():
        writes = [at for at, access in enumerate(each) if access.writes]
        if not writes or each[0].how == "replaces":
            continue
        loads = [_loaded_as(table, access) for access in each[: writes[-1] + 1]]
        if any(name is not None for name in loads):
            known_as = memory.label or next(filter(None, loads), "")
            made = f"the {type(memory).__name__.lower()} made at {table.place(memory)}"
            carried[memory] = f"`{known_as}` ({made})" if known_as else made
    return carried


def repeat_probe(
    table: ObjectTable, variant: ge.Variant, compiled: Variant, carried: dict[Memory, str]
) -> Probe:
    """The two sides make the same copies and do the same work; only the contents differ."""
    handles = [memory_handle(table, memory) for memory in carried]
    commands = [part for part in (*variant.reset, *variant.work) if isinstance(part, ge.Command)]
    first, _ = markers_around(ge.Copy(*[next(iter(carried))] * 2))
    _, last = markers_around(commands[-1])
    work = encode(table, commands)
    keeps, sides, spares = [], [], list[str]()
    for contents in ("fresh", "used"):
        copies = {handle: spare_for(table, handle, contents) for handle in handles}
        keeps.append(submitted(c for h in handles for c in copy_whole(table, h, h, copies[h])))
        restoring = [call for h in handles for call in copy_whole(table, h, copies[h], h)]
        before, after = [*OPEN, *encode(table, first)], [*encode(table, last), *SUBMIT]
        sides.append(
            replace(
                compiled,
                renew=[],
                setup=[],
                writes=[],
                before=before,
                body=restoring + work,
                after=after,
                reads=[],
            )
        )
        spares += copies.values()
    return Probe(
        carried=" or ".join(carried.values()),
        keep_fresh=[*compiled.renew, *compiled.setup, *compiled.writes, *keeps[0]],
        keep_used=keeps[1],
        fresh=sides[0],
        used=sides[1],
        spares=spares,
        most_repeats=most_repeats(sum(call.method.endswith("Pass") for call in work)),
    )


def _loaded_as(table: ObjectTable, access: Access) -> str | None:
    """The WGSL name under which it is read, if one is known. None if it is surely not read."""
    if not access.writes:
        return ""
    if access.binding is None:
        # An attachment that is loaded may be blended with, or tested against.
        return (
            "" if isinstance(access.by, ge.RenderPipeline) and access.how == "may write" else None
        )
    pipeline = access.by
    if isinstance(pipeline, ge.ComputePipeline):
        shader, entry = pipeline.shader, pipeline.entry
    else:
        assert isinstance(pipeline, ge.RenderPipeline)
        shader, entry = pipeline.fragment_shader or pipeline.shader, pipeline.fragment_entry or ""
    loaded = loaded_bindings(table.descriptor_of(shader_handle(table, shader))["code"], entry)
    return "" if loaded is None else loaded.get(access.binding)
