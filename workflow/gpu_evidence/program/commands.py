"""Turns encoder commands into plain data, with every default filled in."""

from collections.abc import Mapping, Sequence

import numpy as np

from .. import api as ge
from .objects import Json, ResourceTable


def is_pass(command: object) -> bool:
    return isinstance(command, ge.Dispatch | ge.ComputePass | ge.RenderPass)


def overwritten_by(command: object) -> list[object]:
    match command:
        case ge.Clear(buffer) | ge.Write(buffer) | ge.Copy(_, buffer):
            return [buffer]
        case ge.RenderPass(colours, _, depth):
            return [depth, *(colour.texture for colour in colours if colour.clear)]
    return []


def bound_by(command: object) -> list[object]:
    match command:
        case ge.ComputePass(dispatches):
            return [resource for dispatch in dispatches for resource in bound_by(dispatch)]
        case ge.Dispatch(_, bindings):
            groups = [bindings] if isinstance(bindings, Mapping) else bindings
            return [getattr(bound, "buffer", bound) for group in groups for bound in group.values()]
    return []


def compile_commands(table: ResourceTable, commands: Sequence[object]) -> list[Json]:
    compiled = []
    for command in commands:
        if not isinstance(command, ge.Command):
            raise TypeError(f"expected a command, not {type(command).__name__}")
        with table.blame(command):
            compiled.append(_command(table, command))
    return compiled


def _command(table: ResourceTable, command: ge.Command) -> Json:
    match command:
        case ge.Clear(buffer, offset, size):
            name = table.id_of(buffer, ge.Buffer)
            size = buffer.size - offset if size is None else size
            return {"type": "clear", "buffer": name, "offset": int(offset), "size": int(size)}
        case ge.Copy(source, destination):
            return {
                "type": "copy",
                "source": table.id_of(source, ge.Buffer),
                "source_offset": int(command.source_offset),
                "destination": table.id_of(destination, ge.Buffer),
                "destination_offset": int(command.destination_offset),
                "size": int(
                    source.size - command.source_offset if command.size is None else command.size
                ),
            }
        case ge.Dispatch():
            return {"type": "compute", "dispatches": [_dispatch(table, command)]}
        case ge.ComputePass(dispatches):
            return {"type": "compute", "dispatches": [_dispatch(table, d) for d in dispatches]}
        case ge.RenderPass(colours, draws, depth, depth_clear):
            return {
                "type": "render",
                "colours": [
                    {"texture": table.id_of(c.texture, ge.Texture, ge.Canvas), "clear": c.clear}
                    for c in colours
                ],
                "depth": depth and table.id_of(depth, ge.Texture),
                "depth_clear": depth_clear,
                "draws": [_draw(table, draw) for draw in draws],
            }


def _dispatch(table: ResourceTable, dispatch: ge.Dispatch) -> Json:
    pipeline = table.id_of(dispatch.pipeline, ge.ComputePipeline)
    bound = {"pipeline": pipeline, "groups": table.groups(pipeline, dispatch.bindings)}
    if isinstance(size := dispatch.workgroups, ge.Indirect):
        return {**bound, "indirect": table.id_of(size.buffer, ge.Buffer), "offset": size.offset}
    counts = np.atleast_1d(size)
    if counts.dtype.kind not in "iu" or len(counts) > 3 or counts.min() < 0:
        raise ValueError(f"workgroups are one to three whole numbers, not {size!r}")
    return {**bound, "indirect": None, "workgroups": [*counts.tolist(), 1, 1][:3]}


def _draw(table: ResourceTable, draw: ge.Draw) -> Json:
    pipeline = table.id_of(draw.pipeline, ge.RenderPipeline)
    given = np.atleast_2d(draw.calls)
    calls = np.zeros((len(given), 5 if draw.indices else 4), np.int32)
    calls[:, 1] = 1
    calls[:, : given.shape[1]] = given
    return {
        "pipeline": pipeline,
        "groups": table.groups(pipeline, draw.bindings),
        "vertices": [table.id_of(buffer, ge.Buffer) for buffer in draw.vertices],
        "indices": draw.indices and table.id_of(draw.indices, ge.Buffer),
        "index_format": draw.index_format,
        "runs": table.block(_runs(calls)),
    }


def _runs(calls: ge.Array) -> ge.Array:
    """Joins calls that only count up their first instance; a last column says where to stop.

    In a browser, loading every call from a table makes a draw a third slower than a bare loop.
    """
    following = calls.copy()
    following[:, -1] += 1
    starts = np.ones(len(calls), bool)
    starts[1:] = (calls[1:] != following[:-1]).any(axis=1)
    return np.column_stack([calls[starts], following[np.roll(starts, -1), -1]])
