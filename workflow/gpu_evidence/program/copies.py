"""Second copies of buffers and textures, made from their descriptors and so of any kind."""

from collections.abc import Iterable

from .commands import OPEN, SUBMIT
from .formats import level_size
from .objects import ObjectTable
from .schema import DEVICE, ENCODER, Call, ref
from .webgpu import BUFFER_USAGES, TEXTURE_USAGES


def holds_memory(table: ObjectTable, handle: str) -> bool:
    return table.objects[handle].calls[0].method in ("createBuffer", "createTexture")


def create_like(table: ObjectTable, handle: str, new: str) -> Call:
    """An empty buffer or texture like `handle`. Both get the usages for copying."""
    call, descriptor = table.objects[handle].calls[0], table.descriptor_of(handle)
    usages = BUFFER_USAGES if call.method == "createBuffer" else TEXTURE_USAGES
    descriptor["usage"] |= usages["COPY_SRC"] | usages["COPY_DST"]
    unmapped = {name: value for name, value in descriptor.items() if name != "mappedAtCreation"}
    return Call(DEVICE, call.method, [unmapped], new)


def spare_for(table: ObjectTable, handle: str, purpose: object) -> str:
    return table.handle((purpose, handle), "spare", lambda new: [create_like(table, handle, new)])


def copy_whole(table: ObjectTable, like: str, source: str, destination: str) -> list[Call]:
    """On an open encoder. Both are described as `like` is."""
    descriptor = table.descriptor_of(like)
    if table.objects[like].calls[0].method == "createBuffer":
        arguments = [ref(source), 0, ref(destination), 0, descriptor["size"]]
        return [Call(ENCODER, "copyBufferToBuffer", arguments)]
    calls = []
    for level in range(descriptor["mipLevelCount"]):
        ends = [{"texture": ref(end), "mipLevel": level} for end in (source, destination)]
        format = descriptor["format"] if isinstance(descriptor["format"], str) else "canvas"
        size = level_size(descriptor["size"], descriptor["dimension"], format, level)
        calls.append(Call(ENCODER, "copyTextureToTexture", [*ends, size]))
    return calls


def submitted(calls: Iterable[Call]) -> list[Call]:
    """Calls on an encoder, as a submission. Nothing is submitted for none."""
    listed = list(calls)
    return [*OPEN, *listed, *SUBMIT] if listed else []
