"""Prepares commands as functions, so that a timed span holds WebGPU calls and no look-ups."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...program.objects import Json
from .resources import Resources

Encode = Callable[[Any, Json | None], None]
"""Takes the encoder and, for a pass, its timestamp writes."""


def prepare(resources: Resources, command: Json) -> Encode:
    return _PREPARERS[command["type"]](resources, command)


def prepare_write(resources: Resources, step: Json) -> Callable[[], None]:
    write, buffer = resources.device.queue.write_buffer, resources[step["buffer"]]
    data, chunk = resources.bytes_of(step["data"]), step["chunk"]
    pieces = [
        (step["offset"] + at, data[at : at + chunk]) for at in range(0, len(data), chunk or 1)
    ]

    def run() -> None:
        for offset, piece in pieces:
            write(buffer, offset, piece)

    return run


def submit(resources: Resources, commands: list[Json]) -> None:
    prepared = [prepare(resources, command) for command in commands]
    encoder = resources.device.create_command_encoder()
    for encode in prepared:
        encode(encoder, None)
    resources.device.queue.submit([encoder.finish()])


def _clear(resources: Resources, clear: Json) -> Encode:
    arguments = resources[clear["buffer"]], clear["offset"], clear["size"]
    # WebGPU allows a size of zero, and wgpu-py does not.
    return lambda encoder, _: clear["size"] and encoder.clear_buffer(*arguments)


def _copy(resources: Resources, copy: Json) -> Encode:
    source = resources[copy["source"]], copy["source_offset"]
    arguments = *source, resources[copy["destination"]], copy["destination_offset"], copy["size"]
    return lambda encoder, _: encoder.copy_buffer_to_buffer(*arguments)


def _compute(resources: Resources, command: Json) -> Encode:
    dispatches = [
        (
            resources[dispatch["pipeline"]],
            _groups(resources, dispatch),
            dispatch["indirect"] and (resources[dispatch["indirect"]], dispatch["offset"]),
            dispatch.get("workgroups", ()),
        )
        for dispatch in command["dispatches"]
    ]

    def encode(encoder: Any, timestamps: Json | None) -> None:
        compute = encoder.begin_compute_pass(timestamp_writes=timestamps)
        for pipeline, groups, indirect, workgroups in dispatches:
            compute.set_pipeline(pipeline)
            for index, group in groups:
                compute.set_bind_group(index, group)
            if indirect:
                compute.dispatch_workgroups_indirect(*indirect)
            else:
                compute.dispatch_workgroups(*workgroups)
        compute.end()

    return encode


def _render(resources: Resources, command: Json) -> Encode:
    colours = [
        {
            "view": resources[colour["texture"]].create_view(),
            "load_op": "clear" if colour["clear"] else "load",
            "clear_value": colour["clear"] or (0, 0, 0, 0),
            "store_op": "store",
        }
        for colour in command["colours"]
    ]
    depth = command["depth"] and {
        "view": resources[command["depth"]].create_view(),
        "depth_load_op": "clear",
        "depth_clear_value": command["depth_clear"],
        "depth_store_op": "store",
    }
    draws = [_draw(resources, draw) for draw in command["draws"]]

    def encode(encoder: Any, timestamps: Json | None) -> None:
        render = encoder.begin_render_pass(
            color_attachments=colours, depth_stencil_attachment=depth, timestamp_writes=timestamps
        )
        for draw in draws:
            draw(render)
        render.end()

    return encode


def _draw(resources: Resources, draw: Json) -> Callable[[Any], None]:
    pipeline, groups = resources[draw["pipeline"]], _groups(resources, draw)
    vertices = list(enumerate(resources[name] for name in draw["vertices"]))
    indices = draw["indices"] and resources[draw["indices"]]
    table = np.frombuffer(resources.bytes_of(draw["runs"]), np.int32)
    runs = table.reshape(draw["runs"]["shape"]).tolist()
    calls = [(*fixed, first) for *fixed, start, stop in runs for first in range(start, stop)]

    def encode(render: Any) -> None:
        render.set_pipeline(pipeline)
        for index, group in groups:
            render.set_bind_group(index, group)
        for slot, buffer in vertices:
            render.set_vertex_buffer(slot, buffer)
        if indices:
            render.set_index_buffer(indices, draw["index_format"])
        call = render.draw_indexed if indices else render.draw
        for arguments in calls:
            call(*arguments)

    return encode


def _groups(resources: Resources, bound: Json) -> list[tuple[int, Any]]:
    return list(enumerate(resources[name] for name in bound["groups"]))


_PREPARERS = {"clear": _clear, "copy": _copy, "compute": _compute, "render": _render}
