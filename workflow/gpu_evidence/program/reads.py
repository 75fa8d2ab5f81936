"""The step that reads a buffer or a texture back."""

import math

import numpy as np

from .. import api as ge
from .commands import OPEN, SUBMIT, buffer_side
from .objects import ObjectTable, expect_a
from .resources import TexelRange, buffer_handle
from .schema import DEVICE, ENCODER, STAGING, Call, Read, ref
from .webgpu import BUFFER_USAGES, MAP_READ


def read_step(table: ObjectTable, read: ge.Read, name: str, repeats: tuple[int, ...]) -> Read:
    """`repeats` holds the counts of the `Repeat` steps around it."""
    expect_a(read.source, ge.Buffer, ge.Texture, ge.Region, ge.Canvas)
    if isinstance(read.source, ge.Buffer):
        source, dtype = buffer_handle(table, read.source), np.dtype(read.dtype)
        rest = read.source.size - read.offset
        shape = np.atleast_1d(rest // dtype.itemsize if read.shape is None else read.shape).tolist()
        rows, row = 1, math.prod(shape) * dtype.itemsize
        if dtype.kind not in "iuf" or not 0 < row <= rest or read.offset < 0:
            raise ValueError(f"cannot read {shape} of {dtype} from {read.source.size} bytes")
        pitch = row + -row % 4
        calls = staged_buffer(source, int(read.offset), pitch)
    else:
        texels = TexelRange(table, read.source)
        source, dtype = texels.handle, np.dtype(texels.texels.dtype)
        layers, height, width = texels.blocks
        if min(texels.blocks) < 1:
            raise ValueError("the region holds no texels")
        shape = [height, width, texels.texels.channels]
        if texels.is_layered:
            shape.insert(0, layers)
        target = buffer_side(texels, STAGING, 0, None)
        rows, row, pitch = layers * height, width * texels.texels.block_bytes, target["bytesPerRow"]
        copy = Call(ENCODER, "copyTextureToBuffer", [texels.info, target, texels.size])
        calls = _staged(copy, rows * pitch)
    return Read(
        name=name,
        source=source,
        calls=calls,
        dtype=dtype.name,
        shape=[*repeats, *shape],
        rows=rows,
        row=row,
        pitch=pitch,
        expect=None if read.expect is None else table.block(read.expect),
        display=read.display,
        place=table.place(read),
    )


def staged_buffer(source: str, offset: int, size: int) -> list[Call]:
    """The calls of a `Read` of part of a buffer."""
    arguments = [ref(source), offset, ref(STAGING), 0, size]
    return _staged(Call(ENCODER, "copyBufferToBuffer", arguments), size)


def _staged(copy: Call, size: int) -> list[Call]:
    staging = {"size": size, "usage": MAP_READ | BUFFER_USAGES["COPY_DST"]}
    return [Call(DEVICE, "createBuffer", [staging], STAGING), *OPEN, copy, *SUBMIT]
