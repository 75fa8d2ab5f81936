"""The calls for a plan's commands and writes."""

from collections.abc import Sequence

import numpy as np

from .. import api as ge
from .bindings import set_bind_groups
from .objects import ObjectTable, expect_a
from .pipelines import compute_pipeline_handle
from .render_passes import render_pass
from .resources import TexelRange, buffer_handle, write_texels
from .schema import DEVICE, ENCODER, PASS, QUEUE, Call, Json, ref
from .webgpu import ROW_ALIGNMENT

OPEN = [Call(DEVICE, "createCommandEncoder", [], ENCODER)]
SUBMIT = [Call(ENCODER, "finish", [], "@commands"), Call(QUEUE, "submit", [[ref("@commands")]])]


def is_pass(command: object) -> bool:
    return isinstance(command, ge.Dispatch | ge.ComputePass | ge.RenderPass)


def submission(table: ObjectTable, commands: Sequence[object]) -> list[Call]:
    return [*OPEN, *encode(table, commands), *SUBMIT]


def encode(table: ObjectTable, commands: Sequence[object]) -> list[Call]:
    """Calls on an encoder that is open already."""
    calls = []
    for command in commands:
        if not isinstance(command, ge.Command):
            raise TypeError(f"expected a command, not {type(command).__name__}")
        with table.blame(command):
            calls += _command(table, command)
    return calls


def write(table: ObjectTable, step: ge.Write | ge.WriteTexture) -> list[Call]:
    if isinstance(step, ge.WriteTexture):
        texels = TexelRange(table, step.target)
        return [write_texels(table, texels.info, texels.size, texels.texels, step.data)]
    buffer, data = ref(buffer_handle(table, step.buffer)), table.upload(step.data)
    offset, size = int(step.offset), step.data.nbytes
    chunk = int(step.chunk or size or 1)
    count, rest = divmod(size, chunk)
    calls = []
    if count:
        strides = [0, chunk, 0, chunk, 0] if count > 1 else []
        arguments = [buffer, offset, data, 0, chunk]
        calls.append(Call(QUEUE, "writeBuffer", arguments, count=count, strides=strides))
    if rest:
        done = size - rest
        calls.append(Call(QUEUE, "writeBuffer", [buffer, offset + done, data, done, rest]))
    return calls


def buffer_side(texels: TexelRange, buffer: str, offset: int, pitch: int | None) -> Json:
    """WebGPU's `GPUTexelCopyBufferInfo`."""
    _, rows, columns = texels.blocks
    row = columns * texels.texels.block_bytes
    return {
        "buffer": ref(buffer),
        "offset": int(offset),
        "bytesPerRow": int(pitch or row + -row % ROW_ALIGNMENT),
        "rowsPerImage": rows,
    }


def _command(table: ObjectTable, command: ge.Command) -> list[Call]:
    match command:
        case ge.Clear(buffer, offset, size):
            cleared = ref(buffer_handle(table, buffer))
            size = buffer.size - offset if size is None else size
            return [Call(ENCODER, "clearBuffer", [cleared, int(offset), int(size)])]
        case ge.Copy():
            return [_copy(table, command)]
        case ge.Dispatch():
            return _compute_pass(table, [command])
        case ge.ComputePass(dispatches):
            return _compute_pass(table, dispatches)
        case ge.RenderPass():
            return render_pass(table, command)


def _copy(table: ObjectTable, copy: ge.Copy) -> Call:
    source, destination = copy.source, copy.destination
    if isinstance(source, ge.Buffer) and isinstance(destination, ge.Buffer):
        size = source.size - copy.source_offset if copy.size is None else copy.size
        origin = [ref(buffer_handle(table, source)), int(copy.source_offset)]
        target = [ref(buffer_handle(table, destination)), int(copy.destination_offset)]
        return Call(ENCODER, "copyBufferToBuffer", [*origin, *target, int(size)])
    if copy.size is not None:
        raise ValueError("`size` counts bytes between buffers: give texels as a Region's `size`")
    if isinstance(source, ge.Buffer):
        assert not isinstance(destination, ge.Buffer)
        texels, buffer = TexelRange(table, destination), buffer_handle(table, source)
        rows = buffer_side(texels, buffer, copy.source_offset, copy.bytes_per_row)
        return Call(ENCODER, "copyBufferToTexture", [rows, texels.info, texels.size])
    texels = TexelRange(table, source)
    if isinstance(destination, ge.Buffer):
        buffer = buffer_handle(table, destination)
        rows = buffer_side(texels, buffer, copy.destination_offset, copy.bytes_per_row)
        return Call(ENCODER, "copyTextureToBuffer", [texels.info, rows, texels.size])
    arguments = [texels.info, TexelRange(table, destination).info, texels.size]
    return Call(ENCODER, "copyTextureToTexture", arguments)


def _compute_pass(table: ObjectTable, dispatches: Sequence[ge.Dispatch]) -> list[Call]:
    calls = [Call(ENCODER, "beginComputePass", [{}], PASS)]
    for dispatch in dispatches:
        expect_a(dispatch, ge.Dispatch)
        with table.blame(dispatch):
            pipeline = compute_pipeline_handle(table, dispatch.pipeline)
            calls.append(Call(PASS, "setPipeline", [ref(pipeline)]))
            calls += set_bind_groups(table, PASS, dispatch.pipeline, pipeline, dispatch.bindings)
            calls.append(_dispatch(table, dispatch.workgroups))
    return [*calls, Call(PASS, "end")]


def _dispatch(table: ObjectTable, size: int | tuple[int, ...] | ge.Indirect) -> Call:
    if isinstance(size, ge.Indirect):
        arguments = [ref(buffer_handle(table, size.buffer)), int(size.offset)]
        return Call(PASS, "dispatchWorkgroupsIndirect", arguments)
    counts = np.atleast_1d(size)
    if counts.dtype.kind not in "iu" or len(counts) > 3 or counts.min() < 0:
        raise ValueError(f"workgroups are one to three whole numbers, not {size!r}")
    return Call(PASS, "dispatchWorkgroups", [*counts.tolist(), 1, 1][:3])
