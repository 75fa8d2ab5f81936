"""The calls for render passes, draws and bundles."""

from typing import Any

import numpy as np

from .. import api as ge
from .bindings import set_bind_groups
from .descriptors import check_enum
from .objects import ObjectTable, expect_a
from .pipelines import render_pipeline_handle
from .resources import as_json, buffer_handle, described, mip_size, view_handle
from .schema import DEVICE, ENCODER, PASS, Call, Json, Method, ref

_BUNDLE_ENCODER = "@bundle"
_QUERY_RESOLVE, _COPY_SRC = 0x200, 0x4

State = dict[Method, list[Any]]
"""The arguments of the calls whose effect lasts for the rest of a pass."""


def render_pass(table: ObjectTable, command: ge.RenderPass) -> list[Call]:
    queries = _query_set(table, len(command.draws)) if command.occlusion else None
    ours = {
        "colorAttachments": [_colour(table, colour) for colour in command.colours],
        "depthStencilAttachment": _depth(table, command),
        "occlusionQuerySet": queries and ref(queries),
    }
    descriptor = described(table, command, "RenderPassDescriptor", ours)
    calls = [Call(ENCODER, "beginRenderPass", [descriptor], PASS)]
    whole = _extent(command)
    state = _state(table, ge.Bundle([]), whole)
    for index, drawn in enumerate(command.draws):
        expect_a(drawn, ge.Draw, ge.Bundle)
        with table.blame(drawn):
            previous, state = state, _state(table, drawn, whole)
            calls += [
                Call(PASS, name, state[name]) for name in state if state[name] != previous[name]
            ]
            if isinstance(drawn, ge.Bundle):
                drawing = [Call(PASS, "executeBundles", [[ref(_bundle(table, drawn))]])]
            else:
                drawing = _draw(table, PASS, drawn)
        if queries:
            calls.append(Call(PASS, "beginOcclusionQuery", [index]))
            drawing.append(Call(PASS, "endOcclusionQuery"))
        calls += drawing
    calls.append(Call(PASS, "end"))
    if queries and command.occlusion:
        calls += _resolve(table, queries, len(command.draws), command.occlusion)
    return calls


def _colour(table: ObjectTable, colour: ge.Attachment) -> Json:
    expect_a(colour, ge.Attachment)
    if colour.clear is not None and len(colour.clear) != 4:
        raise ValueError(f"a colour to clear with is (r, g, b, a), not {colour.clear!r}")
    ours = {
        "view": ref(view_handle(table, colour.texture, attached=True)),
        "resolveTarget": colour.resolve and ref(view_handle(table, colour.resolve, attached=True)),
        "loadOp": "load" if colour.clear is None else "clear",
        "clearValue": colour.clear,
        "storeOp": "store",
    }
    with table.blame(colour):
        return described(table, colour, "RenderPassColorAttachment", ours)


def _depth(table: ObjectTable, command: ge.RenderPass) -> Json | None:
    if command.depth is None:
        return None
    expect_a(command.depth, ge.Texture, ge.View)
    texture = command.depth.texture if isinstance(command.depth, ge.View) else command.depth
    attachment: Json = {"view": ref(view_handle(table, command.depth, attached=True))}
    own = command.descriptor.get("depthStencilAttachment") or {}
    for aspect, clear in (("depth", command.depth_clear), ("stencil", command.stencil_clear)):
        if aspect in texture.format and not own.get(f"{aspect}ReadOnly"):
            attachment[f"{aspect}LoadOp"] = "load" if clear is None else "clear"
            attachment[f"{aspect}ClearValue"] = clear
            attachment[f"{aspect}StoreOp"] = "store"
    return attachment


def _extent(command: ge.RenderPass) -> list[int]:
    first = command.colours[0].texture if command.colours else command.depth
    if first is None:
        raise ValueError("a render pass needs a colour attachment or `depth`")
    if isinstance(first, ge.View):
        return mip_size(first.texture, first.mip_level)[:2]
    return [first.width, first.height]


def _state(table: ObjectTable, drawn: ge.Draw | ge.Bundle, extent: list[int]) -> State:
    whole = [0, 0, *extent]
    viewport = whole if drawn.viewport is None else list(drawn.viewport)
    scissor = whole if drawn.scissor is None else list(drawn.scissor)
    if len(viewport) not in (4, 6) or len(scissor) != 4:
        raise ValueError("a viewport or a scissor rectangle is (x, y, width, height)")
    state: State = {
        "setViewport": as_json(table, [*viewport, 0, 1][:6]),
        "setScissorRect": as_json(table, scissor),
        "setStencilReference": as_json(table, [drawn.stencil_reference]),
        "setBlendConstant": as_json(table, [drawn.blend_constant]),
    }
    return state


def _draw(table: ObjectTable, on: str, draw: ge.Draw) -> list[Call]:
    pipeline = render_pipeline_handle(table, draw.pipeline)
    calls = [Call(on, "setPipeline", [ref(pipeline)])]
    calls += set_bind_groups(table, on, draw.pipeline, pipeline, draw.bindings)
    for slot, vertices in enumerate(draw.vertices):
        calls.append(Call(on, "setVertexBuffer", [slot, *_buffer_range(table, vertices)]))
    if draw.indices:
        check_enum("IndexFormat", draw.index_format)
        buffer, *part = _buffer_range(table, draw.indices)
        calls.append(Call(on, "setIndexBuffer", [buffer, draw.index_format, *part]))
    if isinstance(draw.calls, ge.Indirect):
        arguments = [ref(buffer_handle(table, draw.calls.buffer)), int(draw.calls.offset)]
        return [
            *calls,
            Call(on, "drawIndexedIndirect" if draw.indices else "drawIndirect", arguments),
        ]
    return calls + _direct_draws(on, draw.calls, indexed=bool(draw.indices))


def _buffer_range(table: ObjectTable, bound: ge.Buffer | ge.Slice) -> list[Any]:
    if isinstance(bound, ge.Slice):
        return [ref(buffer_handle(table, bound.buffer)), int(bound.offset), int(bound.size)]
    return [ref(buffer_handle(table, bound))]


def _direct_draws(on: str, given: int | tuple[int, ...] | ge.Array, indexed: bool) -> list[Call]:
    """Calls that only count up their first instance are joined, which a player runs as a loop."""
    rows, width = np.atleast_2d(given), 5 if indexed else 4
    if rows.ndim != 2 or rows.shape[1] > width or (rows % 1).any():
        raise ValueError(f"a draw call takes one to {width} whole numbers, not {given!r}")
    padded = np.zeros((len(rows), width), np.int64)
    padded[:, 1] = 1
    padded[:, : rows.shape[1]] = rows
    calls: list[Call] = []
    for row in padded.tolist():
        last = calls[-1] if calls else None
        if last and row == [*last.args[:-1], last.args[-1] + last.count]:
            last.count += 1
            last.strides = [0] * (width - 1) + [1]
        else:
            calls.append(Call(on, "drawIndexed" if indexed else "draw", row))
    return calls


def _bundle(table: ObjectTable, bundle: ge.Bundle) -> str:
    def make(handle: str) -> list[Call]:
        if not bundle.draws:
            raise ValueError("a bundle needs a draw")
        calls = []
        for draw in bundle.draws:
            expect_a(draw, ge.Draw)
            with table.blame(draw):
                if _state(table, draw, [0, 0]) != _state(table, ge.Bundle([]), [0, 0]):
                    raise ValueError("give the viewport and the like to the Bundle, not its draws")
                calls += _draw(table, _BUNDLE_ENCODER, draw)
        pipeline = table.descriptor_of(render_pipeline_handle(table, bundle.draws[0].pipeline))
        ours = {
            "colorFormats": [t["format"] for t in pipeline.get("fragment", {}).get("targets", [])],
            "depthStencilFormat": pipeline.get("depthStencil", {}).get("format"),
            "sampleCount": pipeline["multisample"]["count"],
        }
        descriptor = described(table, bundle, "RenderBundleEncoderDescriptor", ours)
        return [
            Call(DEVICE, "createRenderBundleEncoder", [descriptor], _BUNDLE_ENCODER),
            *calls,
            Call(_BUNDLE_ENCODER, "finish", [], handle),
        ]

    return table.handle(bundle, "bundle", make)


def _query_set(table: ObjectTable, count: int) -> str:
    def make(handle: str) -> list[Call]:
        return [Call(DEVICE, "createQuerySet", [{"type": "occlusion", "count": count}], handle)]

    return table.handle(("occlusion", count), "queries", make)


def _resolve(table: ObjectTable, queries: str, count: int, destination: ge.Buffer) -> list[Call]:
    """Through a buffer of ours, so that the author's needs no special usage."""

    def make(handle: str) -> list[Call]:
        descriptor = {"size": 8 * count, "usage": _QUERY_RESOLVE | _COPY_SRC}
        return [Call(DEVICE, "createBuffer", [descriptor], handle)]

    resolved = ref(table.handle(("resolved", queries), "resolved", make))
    counts = ref(buffer_handle(table, destination))
    return [
        Call(ENCODER, "resolveQuerySet", [ref(queries), 0, count, resolved, 0]),
        Call(ENCODER, "copyBufferToBuffer", [resolved, 0, counts, 0, 8 * count]),
    ]
