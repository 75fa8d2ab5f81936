"""Layouts and bind groups."""

from collections.abc import Mapping, Sequence
from typing import TypeVar, get_args

from .. import api as ge
from ..api.commands import Bindings, Group
from ..errors import unknown
from .descriptors import check_fields
from .objects import ObjectTable, expect_a
from .resources import as_json, buffer_handle, sampler_handle, view_handle
from .schema import DEVICE, Call, Json, ref

Pipeline = ge.ComputePipeline | ge.RenderPipeline
Entry = TypeVar("Entry")

_VERTEX, _FRAGMENT, _COMPUTE = 1, 2, 4


def by_group(
    given: Mapping[int, Entry] | Sequence[Mapping[int, Entry]],
) -> list[Mapping[int, Entry]]:
    groups = [given] if isinstance(given, Mapping) else list(given)
    if not all(isinstance(group, Mapping) for group in groups):
        raise TypeError("bindings map numbers to resources, as in {0: buffer}")
    return groups


def layout_argument(table: ObjectTable, pipeline: Pipeline) -> Json | str:
    if not pipeline.layout:
        return "auto"
    groups = [ref(handle) for handle in _group_layouts(table, pipeline)]

    def make(handle: str) -> list[Call]:
        return [Call(DEVICE, "createPipelineLayout", [{"bindGroupLayouts": groups}], handle)]

    return ref(table.handle(("layout", repr(groups)), "layout", make))


def set_bind_groups(
    table: ObjectTable, on: str, pipeline: Pipeline, handle: str, bindings: Bindings
) -> list[Call]:
    """`handle` is the pipeline's."""
    layouts, calls = _group_layouts(table, pipeline), []
    for index, group in enumerate(by_group(bindings)):
        if layouts and index >= len(layouts):
            raise ValueError(f"the pipeline's layout has no group {index}")
        if layouts:
            layout, dynamic = layouts[index], _dynamic(table.descriptor_of(layouts[index]))
        else:
            layout, dynamic = _automatic_layout(table, handle, index), []
        arguments = [index, ref(_bind_group(table, layout, group, dynamic))]
        if dynamic:
            arguments.append([int(getattr(group.get(n), "offset", 0)) for n in dynamic])
        calls.append(Call(on, "setBindGroup", arguments))
    return calls


def _group_layouts(table: ObjectTable, pipeline: Pipeline) -> list[str]:
    """Equal layouts are one object, so that their pipelines share bind groups."""
    return [
        _group_layout(table, [_layout_entry(table, pipeline, *item) for item in group.items()])
        for group in by_group(pipeline.layout or [])
    ]


def _group_layout(table: ObjectTable, entries: list[Json]) -> str:
    # Their order means nothing to WebGPU, so it should not change the program.
    entries = sorted(entries, key=lambda entry: entry["binding"])

    def make(handle: str) -> list[Call]:
        return [Call(DEVICE, "createBindGroupLayout", [{"entries": entries}], handle)]

    return table.handle(("group layout", repr(entries)), "group layout", make)


def _layout_entry(table: ObjectTable, pipeline: Pipeline, binding: int, kind: object) -> Json:
    if isinstance(kind, Mapping):
        check_fields("BindGroupLayoutEntry", kind)
        entry = as_json(table, kind)
    elif isinstance(kind, str) and kind in get_args(ge.BufferBinding):
        plain = kind.removeprefix("dynamic-")
        entry = {"buffer": {"type": plain, "hasDynamicOffset": plain != kind}}
    else:
        raise ValueError(unknown("kind of buffer", kind, get_args(ge.BufferBinding)))
    if isinstance(pipeline, ge.ComputePipeline):
        visibility = _COMPUTE
    elif "storageTexture" in entry or entry.get("buffer", {}).get("type") == "storage":
        visibility = _FRAGMENT  # A vertex shader may not write.
    else:
        visibility = _VERTEX | _FRAGMENT
    return {"binding": int(binding), "visibility": visibility, **entry}


def _automatic_layout(table: ObjectTable, pipeline: str, index: int) -> str:
    def make(handle: str) -> list[Call]:
        return [Call(pipeline, "getBindGroupLayout", [index], handle)]

    return table.handle(("layout of", pipeline, index), "group layout", make)


def _dynamic(layout: Json) -> list[int]:
    """WebGPU takes dynamic offsets in the order of their bindings' numbers."""
    entries = layout["entries"]
    return sorted(e["binding"] for e in entries if e.get("buffer", {}).get("hasDynamicOffset"))


def _bind_group(table: ObjectTable, layout: str, group: Group, dynamic: list[int]) -> str:
    entries = [
        {"binding": int(binding), "resource": _bound(table, resource, binding in dynamic)}
        for binding, resource in group.items()
    ]

    def make(handle: str) -> list[Call]:
        descriptor = {"label": handle, "layout": ref(layout), "entries": entries}
        return [Call(DEVICE, "createBindGroup", [descriptor], handle)]

    return table.handle(("group", layout, repr(entries)), "group", make)


def _bound(table: ObjectTable, resource: object, dynamic: bool) -> Json:
    expect_a(resource, ge.Buffer, ge.Slice, ge.Texture, ge.View, ge.Sampler)
    if isinstance(resource, ge.Slice):
        part = {"offset": 0 if dynamic else int(resource.offset), "size": int(resource.size)}
        return {"buffer": ref(buffer_handle(table, resource.buffer)), **part}
    if isinstance(resource, ge.Buffer):
        return {"buffer": ref(buffer_handle(table, resource))}
    if isinstance(resource, ge.Sampler):
        return ref(sampler_handle(table, resource))
    assert isinstance(resource, ge.Texture | ge.View)
    return ref(view_handle(table, resource))
