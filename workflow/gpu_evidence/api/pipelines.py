"""Compute and render pipelines, and the fixed-function state of the latter."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from .located import Resource
from .shaders import Shader

BufferBinding = Literal[
    "uniform",
    "storage",
    "read-only-storage",
    "dynamic-uniform",
    "dynamic-storage",
    "dynamic-read-only-storage",
]
"""A kind of buffer in an explicit layout. A dynamic one takes its offset from a `Slice`."""
GroupLayout = Mapping[int, BufferBinding | Mapping[str, Any]]
"""Binding number to a kind of buffer, or to WebGPU's own entry, such as `{"sampler": {}}`."""
Layout = GroupLayout | Sequence[GroupLayout]
"""The layout of group 0, or a list of layouts, one per group."""
Blend = Mapping[str, Mapping[str, str]]
"""WebGPU's `GPUBlendState`."""


@dataclass(frozen=True, eq=False)
class ComputePipeline(Resource):
    """An entry point of a compute shader. `constants` gives values to its `override` declarations.

    Without `layout`, WebGPU drops the bindings that the entry point does not use. With one, several
    entry points can share bindings, and offsets can be dynamic.
    """

    shader: Shader
    entry: str = "main"
    _: KW_ONLY
    constants: Mapping[str, float] = field(default_factory=dict)
    layout: Layout | None = None


@dataclass(frozen=True)
class VertexLayout:
    """How a vertex buffer is read. `attributes` maps a location to (format, byte offset)."""

    stride: int
    attributes: Mapping[int, tuple[str, int]]
    step_mode: Literal["vertex", "instance"] = "vertex"


@dataclass(frozen=True)
class ColourTarget:
    """A target of a `RenderPipeline` with blending of its own. Only its `channels` are written."""

    format: str
    blend: Blend | None = None
    channels: str = "rgba"


@dataclass(frozen=True)
class DepthTest:
    """The depth test of a `RenderPipeline`. `format` is that of the pass's depth texture."""

    format: str = "depth32float"
    compare: str = "less"
    write: bool = True
    _: KW_ONLY
    bias: int = 0
    bias_slope_scale: float = 0
    bias_clamp: float = 0


@dataclass(frozen=True)
class StencilTest:
    """The stencil test of a `RenderPipeline`, for both faces. Each `Draw` gives the reference
    value.

    The format is that of the depth test, or `stencil8` without one.
    """

    compare: str = "always"
    _: KW_ONLY
    on_pass: str = "keep"
    on_fail: str = "keep"
    on_depth_fail: str = "keep"
    read_mask: int = 0xFF
    write_mask: int = 0xFF


@dataclass(frozen=True, eq=False)
class RenderPipeline(Resource):
    """A vertex and a fragment stage, with the fixed-function state around them.

    `targets` holds a texture format or a `ColourTarget` for each colour attachment, and `blend` is
    for those that are given as a format. `fragment_shader` is for a fragment stage in a module of
    its own. A pipeline that writes depth alone has no targets, and its shader needs no fragment
    entry; `fragment_entry=None` leaves out one that is there.
    """

    shader: Shader
    targets: Sequence[str | ColourTarget]
    _: KW_ONLY
    fragment_shader: Shader | None = None
    vertex_entry: str = "vertex_main"
    fragment_entry: str | None = "fragment_main"
    vertex_layouts: Sequence[VertexLayout] = ()
    vertex_constants: Mapping[str, float] = field(default_factory=dict)
    fragment_constants: Mapping[str, float] = field(default_factory=dict)
    layout: Layout | None = None
    depth: DepthTest | None = None
    stencil: StencilTest | None = None
    topology: str = "triangle-list"
    cull: Literal["none", "front", "back"] = "none"
    blend: Blend | None = None
    samples: int = 1
