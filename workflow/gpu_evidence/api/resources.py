"""What a plan allocates. A player creates each resource at its first use.

Resources are compared by identity: use one object wherever one GPU resource is meant.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .located import Resource
from .shaders import Shader

Array = NDArray[Any]
BufferBinding = Literal["uniform", "storage", "read-only-storage"]


@dataclass(frozen=True, eq=False)
class Buffer(Resource):
    """`contents` is an array of initial bytes, or a size in bytes of zeros.

    `usage` holds WebGPU's flag names, joined by `|`.
    """

    contents: Array | int
    usage: str = "STORAGE | COPY_SRC | COPY_DST"

    @property
    def size(self) -> int:
        contents = self.contents
        return contents.nbytes if isinstance(contents, np.ndarray) else int(contents)


@dataclass(frozen=True)
class Slice:
    """Part of a buffer, as a binding."""

    buffer: Buffer
    offset: int
    size: int


@dataclass(frozen=True, eq=False)
class Texture(Resource):
    """A 2D texture. `data` has the shape (height, width, channels)."""

    width: int
    height: int
    format: str = "rgba8unorm"
    usage: str = "RENDER_ATTACHMENT | COPY_SRC"
    data: Array | None = None


@dataclass(frozen=True, eq=False)
class Canvas(Resource):
    """A canvas on the page; in wgpu, a `bgra8unorm` texture.

    A pipeline that draws to it names the target format `"canvas"`. Read it in the step right
    after the one that draws, because a browser then hands out a new texture.
    """

    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Sampler(Resource):
    filter: Literal["nearest", "linear"] = "nearest"
    address: Literal["clamp-to-edge", "repeat", "mirror-repeat"] = "clamp-to-edge"


@dataclass(frozen=True, eq=False)
class ComputePipeline(Resource):
    """Without `layout`, WebGPU drops the bindings that the entry point does not use.

    `layout` lists the buffers of group 0 instead, so several entry points can share bindings.
    """

    shader: Shader
    entry: str = "main"
    _: KW_ONLY
    constants: Mapping[str, float] = field(default_factory=dict)
    layout: Mapping[int, BufferBinding] | None = None


@dataclass(frozen=True)
class VertexLayout:
    """`attributes` maps a shader location to its format and byte offset."""

    stride: int
    attributes: Mapping[int, tuple[str, int]]
    step_mode: Literal["vertex", "instance"] = "vertex"


@dataclass(frozen=True)
class DepthTest:
    format: str = "depth32float"
    compare: str = "less"
    write: bool = True


@dataclass(frozen=True, eq=False)
class RenderPipeline(Resource):
    """`targets` holds one texture format per colour attachment.

    `blend` is WebGPU's `GPUBlendState`, for every target.
    """

    shader: Shader
    targets: Sequence[str]
    _: KW_ONLY
    vertex_entry: str = "vertex_main"
    fragment_entry: str = "fragment_main"
    vertex_layouts: Sequence[VertexLayout] = ()
    vertex_constants: Mapping[str, float] = field(default_factory=dict)
    fragment_constants: Mapping[str, float] = field(default_factory=dict)
    depth: DepthTest | None = None
    topology: str = "triangle-list"
    cull: Literal["none", "front", "back"] = "none"
    blend: Mapping[str, Mapping[str, str]] | None = None
