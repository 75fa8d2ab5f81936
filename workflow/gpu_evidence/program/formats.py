"""How the texels of each texture format lie in memory."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_PLAIN = re.compile(r"(r|rg|rgba|bgra)(8|16|32)(unorm|uint|snorm|sint|float)(-srgb)?")
_NUMBER = {"unorm": "uint", "uint": "uint", "snorm": "int", "sint": "int", "float": "float"}
_PACKED = ("rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat", "rgb9e5ufloat")
_HALF_BLOCKS = ("bc1-", "bc4-", "etc2-rgb8", "eac-r11")
_DEPTHS = {"depth16unorm": "uint16", "depth32float": "float32"}


class Texels(NamedTuple):
    """A block is one texel, except in a compressed format, whose channels are a block's bytes."""

    dtype: str
    channels: int
    block: tuple[int, int] = (1, 1)

    @property
    def block_bytes(self) -> int:
        return self.channels * np.dtype(self.dtype).itemsize


def texels_of(format: str, aspect: str = "all") -> Texels:
    if format == "canvas":
        return Texels("uint8", 4)
    if plain := _PLAIN.fullmatch(format):
        return Texels(_NUMBER[plain[3]] + plain[2], len(plain[1]))
    if format in _PACKED:
        return Texels("uint32", 1)
    if astc := re.match(r"astc-(\d+)x(\d+)-", format):
        return Texels("uint8", 16, (int(astc[1]), int(astc[2])))
    if format.startswith(("bc", "etc2-", "eac-")):
        return Texels("uint8", 8 if format.startswith(_HALF_BLOCKS) else 16, (4, 4))
    return _depth_or_stencil(format, aspect)


def level_size(size: Sequence[int], dimension: str, format: str, level: int) -> list[int]:
    """Of a mip level. A compressed texture's small levels still take whole blocks."""
    smaller = [max(int(side) >> level, 1) for side in size]
    if dimension != "3d":
        smaller[2] = int(size[2])
    if not format.startswith(("depth", "stencil")):
        for axis, block in enumerate(texels_of(format).block):
            smaller[axis] += -smaller[axis] % block
    return smaller


def _depth_or_stencil(format: str, aspect: str) -> Texels:
    depth, _, stencil = format.partition("-")
    if format == "stencil8" or (stencil == "stencil8" and aspect == "stencil-only"):
        return Texels("uint8", 1)
    if stencil == "stencil8" and aspect == "all":
        raise ValueError(f"{format} holds depth and stencil: choose one by a Region's `aspect`")
    if depth == "depth24plus":
        raise ValueError("WebGPU does not copy the depth of depth24plus: use depth32float")
    if depth not in _DEPTHS:
        raise ValueError(f"unknown texture format {format!r}")
    return Texels(_DEPTHS[depth], 1)
