"""Turns the bytes that a page hands over into arrays."""

import base64
import itertools
import re
from typing import Any, NamedTuple

import numpy as np

from ... import api as ge
from ...api.walkthrough import GpuCapture
from .observer import Observer, Realm, ask
from .recording.tapes import Layout

DETACHED_CANVASES = "OffscreenCanvas"
"""The selector of those that no element stands for."""

_MARKS = itertools.count(1)
_COLOUR_FORMAT = re.compile(r"(r|rg|rgba|bgra)(8|16|32)(unorm|snorm|uint|sint|float)(-srgb)?")
_NUMBER_KINDS = {"unorm": "u", "uint": "u", "snorm": "i", "sint": "i", "float": "f"}
_ONE_VALUE_A_TEXEL = {
    "depth16unorm": ("u2", "depth-only"),
    "depth32float": ("f4", "depth-only"),
    "depth32float-stencil8": ("f4", "depth-only"),
    "stencil8": ("u1", "stencil-only"),
    "rgb10a2unorm": ("u4", "all"),
    "rgb10a2uint": ("u4", "all"),
    "rg11b10ufloat": ("u4", "all"),
    "rgb9e5ufloat": ("u4", "all"),
}


class Unreadable(Exception):
    """A capture cannot be had in the form that was asked for."""


class Resource(NamedTuple):
    """A buffer, a texture or a canvas. `place` counts among its realm's with that label."""

    realm: Realm
    kind: str
    label: str
    place: int
    described: dict[str, Any]


def typed_array(packed: dict[str, Any]) -> ge.Array:
    """An `ArrayBuffer` or a `DataView` gives bytes."""
    named = re.search(r"(Float|Int|Uint)\d+", packed["type"])
    return np.frombuffer(base64.b64decode(packed["base64"]), named[0].lower() if named else "u1")


def find_resources(observer: Observer, step: GpuCapture) -> list[Resource]:
    """All that the step might mean, or none while one of them is mapped."""
    if isinstance(step, ge.CaptureCanvas):
        kind, labels = "Canvas", _canvas_names(observer, step.selector)
    else:
        kind, labels = "Buffer" if isinstance(step, ge.CaptureBuffer) else "Texture", [step.label]
    found = [
        Resource(realm, kind, label, *each)
        for label in labels
        for realm, some in observer.ask_all("describe", kind, label)
        for each in enumerate(some)
    ]
    return [] if any(resource.described["mapped"] for resource in found) else found


def read_resource(found: Resource, step: GpuCapture) -> tuple[ge.Array, Layout]:
    if isinstance(step, ge.CaptureBuffer):
        return read_buffer(found, step)
    return read_texture(found, step.mip_level if isinstance(step, ge.CaptureTexture) else 0)


def _canvas_names(observer: Observer, selector: str) -> list[str]:
    if selector == DETACHED_CANVASES:
        return [name for _, names in observer.ask_all("detachedCanvases") for name in names]
    naming = "(elements) => globalThis.gpuEvidence?.nameCanvases(elements) ?? []"
    return [n for frame in observer.frames for n in frame.locator(selector).evaluate_all(naming)]


def read_buffer(found: Resource, step: ge.CaptureBuffer) -> tuple[ge.Array, Layout]:
    mark = next(_MARKS)
    data = typed_array(ask(found.realm, "readBuffer", found.label, found.place, mark))
    if data.size % np.dtype(step.dtype).itemsize:
        raise Unreadable(f"its {data.size} bytes are not a whole number of {step.dtype}")
    values = data.view(step.dtype)
    return values, Layout(mark, step.dtype, [values.size], 1, data.size, data.size)


def read_texture(found: Resource, mip_level: int) -> tuple[ge.Array, Layout]:
    realm, kind, label, index, described = found
    texture_format = described["format"]
    if described["samples"] > 1:
        raise Unreadable("WebGPU does not copy a multisampled texture. Capture its resolve target")
    if colour := _COLOUR_FORMAT.fullmatch(texture_format):
        channels, aspect = len(colour[1]), "all"
        dtype = f"{_NUMBER_KINDS[colour[3]]}{int(colour[2]) // 8}"
    elif texture_format in _ONE_VALUE_A_TEXEL:
        channels, (dtype, aspect) = 1, _ONE_VALUE_A_TEXEL[texture_format]
    else:
        raise Unreadable(f"the texels of {texture_format} cannot be copied out")
    texel_bytes, mark = channels * np.dtype(dtype).itemsize, next(_MARKS)
    read = ask(realm, "readTexture", kind, label, index, mip_level, aspect, texel_bytes, mark)
    layers, height, width = read["shape"]
    rows = typed_array(read).view(dtype).reshape(layers, height, -1, channels)
    texels = rows[:, :, :width]
    if bgra := texture_format.startswith("bgra"):
        texels = texels[..., [2, 1, 0, 3]]
    texels = np.ascontiguousarray(texels if layers > 1 else texels[0])
    in_rows = layers * height, width * texel_bytes, rows[0, 0].nbytes
    return texels, Layout(mark, texels.dtype.name, list(texels.shape), *in_rows, bgra)
