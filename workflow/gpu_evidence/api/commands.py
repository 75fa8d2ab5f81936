"""What goes into a command encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from .located import Located
from .resources import (
    Array,
    Buffer,
    Canvas,
    ComputePipeline,
    RenderPipeline,
    Sampler,
    Slice,
    Texture,
)

Group = Mapping[int, Buffer | Slice | Texture | Sampler]
Bindings = Group | Sequence[Group]
"""Binding number to resource for group 0, or a list of those, one per group."""


@dataclass(frozen=True)
class Clear(Located):
    buffer: Buffer
    offset: int = 0
    size: int | None = None


@dataclass(frozen=True)
class Copy(Located):
    """Without `size`, copies the source from its offset to its end."""

    source: Buffer
    destination: Buffer
    _: KW_ONLY
    size: int | None = None
    source_offset: int = 0
    destination_offset: int = 0


@dataclass(frozen=True)
class Indirect:
    """Three u32 workgroup counts, taken from a buffer with the usage `INDIRECT`."""

    buffer: Buffer
    offset: int = 0


@dataclass(frozen=True)
class Dispatch(Located):
    """As a command by itself, a dispatch gets a compute pass of its own."""

    pipeline: ComputePipeline
    bindings: Bindings
    workgroups: int | tuple[int, ...] | Indirect


@dataclass(frozen=True)
class ComputePass(Located):
    dispatches: Sequence[Dispatch]


@dataclass(frozen=True)
class Draw(Located):
    """One or more draw calls with the same state.

    `calls` holds the arguments of `draw` (vertices, instances, first vertex, first instance) or,
    with `indices`, of `drawIndexed`. Trailing ones may be left out; an array holds a call a row.
    """

    pipeline: RenderPipeline
    calls: int | tuple[int, ...] | Array
    _: KW_ONLY
    vertices: Sequence[Buffer] = ()
    indices: Buffer | None = None
    index_format: str = "uint16"
    bindings: Bindings = ()


@dataclass(frozen=True)
class Attachment:
    """A colour target. With `clear=None` it keeps what it held."""

    texture: Texture | Canvas
    clear: tuple[float, float, float, float] | None = (0, 0, 0, 1)


@dataclass(frozen=True)
class RenderPass(Located):
    colours: Sequence[Attachment]
    draws: Sequence[Draw]
    depth: Texture | None = None
    depth_clear: float = 1.0


Command = Clear | Copy | Dispatch | ComputePass | RenderPass
