"""Turns the bytes that a page hands over into arrays."""

import base64
import re
from typing import Any

import numpy as np

from ... import api as ge
from .observer import Realm, ask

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


def typed_array(packed: dict[str, Any]) -> ge.Array:
    """An `ArrayBuffer` or a `DataView` gives bytes."""
    named = re.search(r"(Float|Int|Uint)\d+", packed["type"])
    return np.frombuffer(base64.b64decode(packed["base64"]), named[0].lower() if named else "u1")


def read_buffer(realm: Realm, index: int, step: ge.CaptureBuffer) -> ge.Array:
    data = typed_array(ask(realm, "readBuffer", step.label, index))
    if data.size % np.dtype(step.dtype).itemsize:
        raise Unreadable(f"its {data.size} bytes are not a whole number of {step.dtype}")
    return data.view(step.dtype)


def read_texture(
    realm: Realm, index: int, step: ge.CaptureTexture, described: dict[str, Any]
) -> ge.Array:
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
    texel_bytes = channels * np.dtype(dtype).itemsize
    read = ask(realm, "readTexture", step.label, index, step.mip_level, aspect, texel_bytes)
    layers, height, width = read["shape"]
    rows = typed_array(read).view(dtype).reshape(layers, height, -1, channels)
    texels = rows[:, :, :width]
    if texture_format.startswith("bgra"):
        texels = texels[..., [2, 1, 0, 3]]
    return np.ascontiguousarray(texels if layers > 1 else texels[0])
