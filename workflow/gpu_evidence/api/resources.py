"""What a plan allocates. A player creates each resource at its first use."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .located import Resource

Array = NDArray[Any]
"""A NumPy array of any type."""
Aspect = Literal["all", "depth-only", "stencil-only"]
Filter = Literal["nearest", "linear"]


@dataclass(frozen=True, eq=False)
class Buffer(Resource):
    """A GPU buffer. `contents` is an array that it starts with, or a number of bytes that are zero.

    Arrays of float64 and int64 are refused, since WGSL has no such types. `usage` holds WebGPU's
    flag names, joined by `|`.
    """

    contents: Array | int
    usage: str = "STORAGE | COPY_SRC | COPY_DST"

    @property
    def size(self) -> int:
        """Its size in bytes."""
        contents = self.contents
        return contents.nbytes if isinstance(contents, np.ndarray) else int(contents)


@dataclass(frozen=True)
class Slice:
    """Part of a buffer, as a binding or as vertices or indices.

    Where the pipeline's layout calls the binding dynamic, `offset` is the dynamic offset.
    """

    buffer: Buffer
    offset: int
    size: int


@dataclass(frozen=True, eq=False)
class Texture(Resource):
    """A GPU texture. `layers` counts the layers of an array, six for a cube, or the slices in 3D.

    `data` has the shape (height, width, channels), with the layers in front if there are several. A
    list of such arrays fills the mip levels from the largest on. `samples=4` multisamples.
    """

    width: int
    height: int
    format: str = "rgba8unorm"
    usage: str = "RENDER_ATTACHMENT | COPY_SRC"
    data: Array | Sequence[Array] | None = None
    _: KW_ONLY
    layers: int = 1
    dimension: Literal["1d", "2d", "3d"] = "2d"
    mip_levels: int = 1
    samples: int = 1


@dataclass(frozen=True, eq=False)
class View(Resource):
    """A texture as a shader or a pass sees it. A bare `Texture` stands for its default view.

    The view starts at `mip_level` and `layer`. Without a count it takes as many as fit, but an
    attachment takes one of each. `format` may differ from the texture's by `-srgb`.
    """

    texture: Texture
    dimension: Literal["1d", "2d", "2d-array", "cube", "cube-array", "3d"] | None = None
    _: KW_ONLY
    mip_level: int = 0
    mip_levels: int | None = None
    layer: int = 0
    layers: int | None = None
    aspect: Aspect = "all"
    format: str | None = None


@dataclass(frozen=True)
class Region:
    """Part of a texture to copy, write or read.

    It starts at `origin` (x, y, layer), and has the given `size` or takes all the rest.
    """

    texture: Texture
    _: KW_ONLY
    mip_level: int = 0
    origin: Sequence[int] = (0, 0, 0)
    size: Sequence[int] | None = None
    aspect: Aspect = "all"


@dataclass(frozen=True, eq=False)
class Canvas(Resource):
    """A canvas on the page; in wgpu, a `bgra8unorm` texture.

    A pipeline that draws to it, or a multisampled texture that resolves to it, names the format
    `"canvas"`. Read it in the step right after the one that draws, because a browser then hands
    out a new texture.
    """

    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Sampler(Resource):
    """A texture sampler. With `compare`, such as `"less"`, it compares, as for a shadow map."""

    filter: Filter = "nearest"
    address: Literal["clamp-to-edge", "repeat", "mirror-repeat"] = "clamp-to-edge"
    _: KW_ONLY
    mipmap_filter: Filter = "nearest"
    compare: str | None = None
