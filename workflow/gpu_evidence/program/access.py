"""Which buffers and textures a plan's steps may write, and which they only look at."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from .. import api as ge
from ..api.commands import Bindings
from ..wgsl.bindings import read_only_bindings
from .bindings import by_group
from .objects import ObjectTable
from .resources import shader_handle

Memory = ge.Buffer | ge.Texture
ZEROS = "zeros"


@dataclass(frozen=True)
class Access:
    memory: Memory
    how: Literal["replaces", "may write", "takes", "consults"]
    """It is wholly replaced, perhaps written, copied or read back, or only an input to shaders."""
    by: object = None
    """The pipeline that may write it, what is copied into it, or `ZEROS`."""
    binding: tuple[int, int] | None = None
    """Where that pipeline has it: group and binding."""

    @property
    def writes(self) -> bool:
        return self.how in ("replaces", "may write")


def accesses(table: ObjectTable, steps: Iterable[object]) -> list[Access]:
    """In the order in which they happen. The steps must have been compiled without an error."""
    found = (access for step in steps for access in _of_step(table, step))
    return [access for access in found if isinstance(access.memory, Memory)]


def variant_accesses(table: ObjectTable, variant: ge.Variant) -> list[Access]:
    return accesses(table, [*variant.setup, *variant.reset, *variant.work, *variant.reads])


def by_memory(found: Iterable[Access]) -> dict[Memory, list[Access]]:
    grouped: dict[Memory, list[Access]] = {}
    for access in found:
        grouped.setdefault(access.memory, []).append(access)
    return grouped


def _of_step(table: ObjectTable, step: object) -> Iterator[Access]:
    match step:
        case ge.Submit(inner) | ge.ComputePass(inner) | ge.Bundle(inner) | ge.Repeat(_, inner):
            yield from accesses(table, inner)
        case ge.Frames(_, commands):
            yield from accesses(table, commands)
        case ge.ExpectError(_, refused):
            # What is refused replaces nothing.
            for access in accesses(table, refused):
                yield Access(access.memory, "may write") if access.writes else access
        case ge.Compare(_, variants) | ge.Sample(_, variants):
            for variant in variants.values():
                yield from variant_accesses(table, variant)
        case ge.Read(_, source):
            yield Access(_memory(source), "takes")
        case ge.Clear(buffer, offset, size):
            yield _written(buffer, offset == 0 and size in (None, buffer.size), ZEROS)
        case ge.Write(buffer, data, offset):
            yield _written(buffer, offset == 0 and data.nbytes == buffer.size)
        case ge.WriteTexture(target):
            yield _written(target, False)
        case ge.Copy(source, destination):
            yield Access(_memory(source), "takes")
            yield _written(destination, _fills_destination(step), _memory(source))
        case ge.Dispatch(pipeline, bindings, size):
            yield from _bound(table, pipeline, [pipeline.shader], bindings)
            yield Access(_memory(size), "consults")
        case ge.Draw(pipeline, calls):
            shaders = [pipeline.shader, pipeline.fragment_shader or pipeline.shader]
            yield from _bound(table, pipeline, shaders, step.bindings)
            for given in (calls, step.indices, *step.vertices):
                yield Access(_memory(given), "consults")
        case ge.RenderPass():
            yield from _of_pass(table, step)


def _of_pass(table: ObjectTable, command: ge.RenderPass) -> Iterator[Access]:
    yield from accesses(table, command.draws)
    draws = [d for part in command.draws for d in getattr(part, "draws", [part])]
    targets: list[tuple[object, bool]] = [(command.occlusion, False)]
    targets.append((command.depth, None not in (command.depth_clear, command.stencil_clear)))
    for colour in command.colours:
        targets += [(colour.texture, colour.clear is not None), (colour.resolve, True)]
    first = draws[0].pipeline if draws else None
    for target, cleared in targets:
        texture = _memory(target)
        flat = isinstance(texture, ge.Texture) and texture.layers == texture.mip_levels == 1
        # The author's own fields can turn a clear off.
        plain = not command.descriptor and not any(c.descriptor for c in command.colours)
        yield _written(texture, cleared and flat and plain, first)


def _bound(
    table: ObjectTable, pipeline: object, shaders: list[ge.Shader], bindings: Bindings
) -> Iterator[Access]:
    codes = {table.descriptor_of(shader_handle(table, shader))["code"] for shader in shaders}
    inputs = read_only_bindings("\n".join(sorted(codes)))
    for group, entries in enumerate(by_group(bindings)):
        for binding, resource in entries.items():
            memory = _memory(resource)
            if "STORAGE" in getattr(memory, "usage", "") and (group, binding) not in inputs:
                yield Access(memory, "may write", pipeline, (group, binding))
            else:
                yield Access(memory, "consults")


def _fills_destination(copy: ge.Copy) -> bool:
    if not (isinstance(copy.source, ge.Buffer) and isinstance(copy.destination, ge.Buffer)):
        return False
    size = copy.source.size - copy.source_offset if copy.size is None else copy.size
    return size == copy.destination.size


def _written(target: object, wholly: bool, by: object = None) -> Access:
    return Access(_memory(target), "replaces" if wholly else "may write", by)


def _memory(part: object) -> Memory:
    """The buffer or texture behind a slice, view or region. `accesses` drops anything else."""
    if isinstance(part, ge.Slice | ge.Indirect):
        return part.buffer
    if isinstance(part, ge.View | ge.Region):
        return part.texture
    return part  # type: ignore[return-value]
