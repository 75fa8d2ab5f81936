"""What goes into a command encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from .located import Described, Located, Resource
from .pipelines import ComputePipeline, RenderPipeline
from .resources import Array, Buffer, Canvas, Region, Sampler, Slice, Texture, View

Group = Mapping[int, Buffer | Slice | Texture | View | Sampler]
Bindings = Group | Sequence[Group]
"""`{binding number: resource}` for bind group 0, or a list of those with one for each group."""
Colour = tuple[float, float, float, float]


@dataclass(frozen=True)
class Clear(Located):
    """Sets `size` bytes of a buffer to zero, from `offset` on; by default all of it."""

    buffer: Buffer
    offset: int = 0
    size: int | None = None


@dataclass(frozen=True)
class Copy(Located):
    """Copies between buffers and textures, in any direction.

    Between buffers it copies `size` bytes, or else the source from its offset to its end. With a
    texture or a `Region` it copies those texels; between two textures, the source's. In a buffer
    the rows of texels lie `bytes_per_row` apart, by default the least multiple of 256 that holds a
    row.
    """

    source: Buffer | Texture | Region
    destination: Buffer | Texture | Region
    _: KW_ONLY
    size: int | None = None
    source_offset: int = 0
    destination_offset: int = 0
    bytes_per_row: int | None = None


@dataclass(frozen=True)
class Indirect:
    """Stands for the counts of a `Dispatch` or a `Draw`, which the GPU then reads from a buffer.

    The buffer holds them as u32, and needs the usage `INDIRECT`.
    """

    buffer: Buffer
    offset: int = 0


@dataclass(frozen=True)
class Dispatch(Located):
    """Runs a compute pipeline. `workgroups` is their number, or their numbers along x, y and z.

    Outside a `ComputePass`, a dispatch gets a pass of its own.
    """

    pipeline: ComputePipeline
    bindings: Bindings
    workgroups: int | tuple[int, ...] | Indirect


@dataclass(frozen=True)
class ComputePass(Located):
    """Several dispatches in one compute pass."""

    dispatches: Sequence[Dispatch]


@dataclass(frozen=True)
class Draw(Located):
    """One or more draw calls with the same state, none of which lasts into the next `Draw`.

    `calls` holds the arguments of WebGPU's `draw` (vertices, instances, first vertex, first
    instance) or, with `indices`, of `drawIndexed`. Trailing ones may be left out. An array makes
    one call for each of its rows.

    `viewport` and `scissor` are (x, y, width, height); a viewport may add its range of depths.
    """

    pipeline: RenderPipeline
    calls: int | tuple[int, ...] | Array | Indirect
    _: KW_ONLY
    vertices: Sequence[Buffer | Slice] = ()
    indices: Buffer | Slice | None = None
    index_format: str = "uint16"
    bindings: Bindings = ()
    viewport: Sequence[float] | None = None
    scissor: Sequence[int] | None = None
    stencil_reference: int = 0
    blend_constant: Colour = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Bundle(Resource):
    """A render bundle: draws that are recorded once. Its other arguments are those of a `Draw`."""

    draws: Sequence[Draw]
    _: KW_ONLY
    viewport: Sequence[float] | None = None
    scissor: Sequence[int] | None = None
    stencil_reference: int = 0
    blend_constant: Colour = (0, 0, 0, 0)


@dataclass(frozen=True)
class Attachment(Described):
    """A texture that a `RenderPass` draws colours into. With `clear=None` it keeps what it held.

    A multisampled one is averaged into `resolve` at the end of the pass.
    """

    texture: Texture | View | Canvas
    clear: Colour | None = (0, 0, 0, 1)
    _: KW_ONLY
    resolve: Texture | View | Canvas | None = None


@dataclass(frozen=True)
class RenderPass(Described):
    """Makes the `draws` into the attachments `colours`.

    The texture `depth` holds depth, stencil or both. With a clear value of None it keeps what it
    held.

    With `occlusion`, each of the `draws` is an occlusion query, and that buffer gets a u64 for
    each: zero if none of its samples passed the tests, and otherwise any other number.
    """

    colours: Sequence[Attachment]
    draws: Sequence[Draw | Bundle]
    depth: Texture | View | None = None
    depth_clear: float | None = 1.0
    _: KW_ONLY
    stencil_clear: int | None = 0
    occlusion: Buffer | None = None


Command = Clear | Copy | Dispatch | ComputePass | RenderPass
"""A step that goes into a command encoder, and so can be grouped in a `Submit`."""
