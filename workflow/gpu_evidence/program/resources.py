"""The calls that make buffers, textures, views, samplers, canvases and shader modules."""

import linecache
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import api as ge
from ..api.located import Described
from ..errors import unknown
from ..experiment.places import short_name
from .descriptors import check_enum, check_fields, overlaid
from .formats import Texels, level_size, texels_of
from .objects import ObjectTable, expect_a
from .schema import CANVAS_FORMAT, DEVICE, PAGE, QUEUE, Call, Json, ShaderFile, ref
from .webgpu import BUFFER_USAGES, TEXTURE_USAGES


def buffer_handle(table: ObjectTable, buffer: ge.Buffer) -> str:
    def make(handle: str) -> list[Call]:
        if not isinstance(buffer.contents, np.ndarray | int | np.integer):
            kind = type(buffer.contents).__name__
            raise TypeError(f"expected a NumPy array or a size in bytes, not {kind}")
        # WebGPU fills buffers in whole words.
        ours = {"label": handle, "size": buffer.size + -buffer.size % 4}
        ours["usage"] = _usage(table, buffer.usage, BUFFER_USAGES)
        filling = []
        if not isinstance(buffer.contents, int | np.integer):
            contents = table.upload(buffer.contents, whole_words=True)
            ours["mappedAtCreation"] = True
            filling = [Call(handle, "writeMappedRange", [contents, 0]), Call(handle, "unmap")]
        descriptor = described(table, buffer, "BufferDescriptor", ours)
        return [Call(DEVICE, "createBuffer", [descriptor], handle), *filling]

    expect_a(buffer, ge.Buffer)
    return table.handle(buffer, "buffer", make)


def texture_handle(table: ObjectTable, texture: ge.Texture | ge.Canvas) -> str:
    expect_a(texture, ge.Texture, ge.Canvas)
    if isinstance(texture, ge.Texture):
        return table.handle(texture, "texture", lambda handle: _texture(table, texture, handle))
    canvas = canvas_handle(table, texture)
    return table.handle(
        ("texture of", canvas),
        "frame",
        lambda handle: [Call(canvas, "getCurrentTexture", [], handle)],
        lasting=False,
    )


def memory_handle(table: ObjectTable, memory: ge.Buffer | ge.Texture) -> str:
    if isinstance(memory, ge.Buffer):
        return buffer_handle(table, memory)
    return texture_handle(table, memory)


def canvas_handle(table: ObjectTable, canvas: ge.Canvas) -> str:
    def make(handle: str) -> list[Call]:
        usage = _flags("RENDER_ATTACHMENT | COPY_SRC", TEXTURE_USAGES)
        ours = {"device": ref(DEVICE), "format": ref(CANVAS_FORMAT), "usage": usage}
        return [
            Call(PAGE, "getContext", [handle, [int(canvas.width), int(canvas.height)]], handle),
            Call(handle, "configure", [described(table, canvas, "CanvasConfiguration", ours)]),
        ]

    expect_a(canvas, ge.Canvas)
    return table.handle(canvas, "canvas", make)


def view_handle(
    table: ObjectTable, viewed: ge.Texture | ge.View | ge.Canvas, *, attached: bool = False
) -> str:
    expect_a(viewed, ge.Texture, ge.View, ge.Canvas)
    whole = viewed.texture if isinstance(viewed, ge.View) else viewed
    texture = texture_handle(table, whole)

    def make(handle: str) -> list[Call]:
        ours: Json = {}
        if attached and isinstance(whole, ge.Texture):
            ours = {"dimension": whole.dimension, "mipLevelCount": 1, "arrayLayerCount": 1}
        if isinstance(viewed, ge.View):
            with table.blame(viewed):
                ours = described(table, viewed, "TextureViewDescriptor", ours | _view(viewed))
            _allow_view_format(table.descriptor_of(texture), ours)
        return [Call(texture, "createView", [ours], handle)]

    lasting = not isinstance(viewed, ge.Canvas)
    return table.handle(("view of", viewed, attached), "view", make, lasting=lasting)


def sampler_handle(table: ObjectTable, sampler: ge.Sampler) -> str:
    def make(handle: str) -> list[Call]:
        ours = {
            "label": handle,
            "magFilter": sampler.filter,
            "minFilter": sampler.filter,
            "mipmapFilter": sampler.mipmap_filter,
            "compare": sampler.compare,
            **{f"addressMode{axis}": sampler.address for axis in "UVW"},
        }
        descriptor = described(table, sampler, "SamplerDescriptor", ours)
        return [Call(DEVICE, "createSampler", [descriptor], handle)]

    return table.handle(sampler, "sampler", make)


def shader_handle(table: ObjectTable, shader: ge.Shader) -> str:
    def make(handle: str) -> list[Call]:
        parts = shader.parts()
        table.shaders[handle] = []
        for part in parts:
            lines = part.text.count("\n")
            if part.path:
                file = ShaderFile(short_name(part.path, table.root) or part.path.name, lines)
            else:
                file = _string_in_python(table, shader, lines)
            table.shaders[handle].append(file)
        ours = {"label": handle, "code": "".join(part.text for part in parts)}
        descriptor = described(table, shader, "ShaderModuleDescriptor", ours)
        return [Call(DEVICE, "createShaderModule", [descriptor], handle)]

    expect_a(shader, ge.Shader)
    return table.handle(shader, "shader", make)


def described(table: ObjectTable, part: Described, kind: str, ours: Json) -> Json:
    """Our fields, less those that are None, with the author's own laid over them."""
    check_fields(kind, part.descriptor)
    descriptor: Json = as_json(table, overlaid(overlaid({}, ours), part.descriptor))
    check_fields(kind, descriptor)
    return descriptor


def as_json(table: ObjectTable, value: Any) -> Any:
    """Plain values, with handles in place of resources."""
    if isinstance(value, Mapping):
        return {str(key): as_json(table, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(table, item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return as_json(table, value.tolist())
    if isinstance(value, ge.Shader):
        return ref(shader_handle(table, value))
    if isinstance(value, ge.Texture | ge.View | ge.Canvas):
        return ref(view_handle(table, value, attached=True))
    if isinstance(value, float) and not np.isfinite(value):
        raise ValueError(f"WebGPU takes finite numbers only, not {value}")
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"WebGPU cannot take a {type(value).__name__} here")


def format_value(format: str) -> Any:
    return ref(CANVAS_FORMAT) if format == "canvas" else format


class TexelRange:
    """A texture, a canvas or a `Region`, with every default filled in."""

    def __init__(self, table: ObjectTable, target: ge.Texture | ge.Canvas | ge.Region) -> None:
        expect_a(target, ge.Texture, ge.Canvas, ge.Region)
        whole = target.texture if isinstance(target, ge.Region) else target
        self.handle = texture_handle(table, whole)
        if isinstance(whole, ge.Canvas):
            whole = ge.Texture(whole.width, whole.height, "canvas")
        self._region = target if isinstance(target, ge.Region) else ge.Region(whole)
        self._format = whole.format
        self.is_layered = whole.layers > 1 or whole.dimension == "3d"
        origin = [*map(int, self._region.origin), 0, 0][:3]
        level = mip_size(whole, self._region.mip_level)
        self.size = [full - start for full, start in zip(level, origin, strict=True)]
        if self._region.size is not None:
            self.size = [*map(int, self._region.size), 1, 1][:3]
            self.is_layered = len(self._region.size) == 3
        self.info = _copy_info(self.handle, self._region.mip_level, origin, self._region.aspect)
        """WebGPU's `GPUTexelCopyTextureInfo`."""

    @property
    def texels(self) -> Texels:
        return texels_of(self._format, self._region.aspect)

    @property
    def blocks(self) -> list[int]:
        """Layers, rows and columns, which is NumPy's order."""
        (width, height, layers), (across, down) = self.size, self.texels.block
        return [layers, height // down, width // across]


def mip_size(texture: ge.Texture, level: int) -> list[int]:
    if not 0 <= level < texture.mip_levels:
        raise ValueError(f"the texture has no mip level {level}: see its `mip_levels`")
    size = [texture.width, texture.height, texture.layers]
    return level_size(size, texture.dimension, texture.format, level)


def write_texels(
    table: ObjectTable, info: Json, size: list[int], texels: Texels, data: ge.Array
) -> Call:
    row, rows = size[0] // texels.block[0] * texels.block_bytes, size[1] // texels.block[1]
    uploaded = table.upload(data)
    if data.nbytes != row * rows * size[2]:
        wanted = " x ".join(map(str, size))
        raise ValueError(f"{data.nbytes} bytes of {data.dtype} do not fill {wanted} texels")
    # Either would fill the texture all the same, with nonsense.
    if data.dtype.kind == "f" and data.dtype != texels.dtype:
        raise TypeError(f"this format takes {texels.dtype}, not {data.dtype}")
    shape = rows, row // texels.block_bytes, texels.channels
    if data.shape[-3:] == (shape[1], shape[0], shape[2]) != shape:
        raise ValueError(f"texels go by (height, width, channels): {shape}, not {data.shape[-3:]}")
    layout = {"bytesPerRow": row, "rowsPerImage": rows}
    return Call(QUEUE, "writeTexture", [info, uploaded, layout, size])


def _texture(table: ObjectTable, texture: ge.Texture, handle: str) -> list[Call]:
    check_enum("TextureFormat", format_value(texture.format))
    usage = _usage(table, texture.usage, TEXTURE_USAGES)
    levels = [] if texture.data is None else texture.data
    if isinstance(levels, np.ndarray):
        levels = [levels]
    filling = []
    for level, data in enumerate(levels):
        usage |= TEXTURE_USAGES["COPY_DST"]
        info, size = _copy_info(handle, level, [0, 0, 0], "all"), mip_size(texture, level)
        filling.append(write_texels(table, info, size, texels_of(texture.format), data))
    ours = {
        "label": handle,
        "size": [texture.width, texture.height, texture.layers],
        "format": format_value(texture.format),
        "usage": usage,
        "dimension": texture.dimension,
        "mipLevelCount": texture.mip_levels,
        "sampleCount": texture.samples,
    }
    descriptor = described(table, texture, "TextureDescriptor", ours)
    return [Call(DEVICE, "createTexture", [descriptor], handle), *filling]


def _copy_info(handle: str, level: int, origin: list[int], aspect: str) -> Json:
    check_enum("TextureAspect", aspect)
    return {"texture": ref(handle), "mipLevel": int(level), "origin": origin, "aspect": aspect}


def _view(view: ge.View) -> Json:
    fields = {
        "label": view.label or None,
        "dimension": view.dimension,
        "baseMipLevel": view.mip_level,
        "mipLevelCount": view.mip_levels,
        "baseArrayLayer": view.layer,
        "arrayLayerCount": view.layers,
        "aspect": view.aspect,
        "format": view.format,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _allow_view_format(texture: Json, view: Json) -> None:
    """WebGPU wants to know of another format when the texture is made."""
    format, allowed = view.get("format", texture["format"]), texture.get("viewFormats", [])
    if view["aspect"] == "all" and format not in (texture["format"], *allowed):
        texture["viewFormats"] = [*allowed, format]


def _string_in_python(table: ObjectTable, shader: ge.Shader, lines: int) -> ShaderFile:
    """Where the string stands in its file as it is, errors point to its lines there."""
    file = shader.origin[0]
    linecache.checkcache(file)
    before, found, _ = "".join(linecache.getlines(file)).partition(shader.code)
    if found and (name := short_name(file, table.root)):
        return ShaderFile(name, lines, before.count("\n") + 1)
    return ShaderFile(f"<the shader made at {table.place(shader)}>", lines)


def _usage(table: ObjectTable, usage: str, known: Mapping[str, int]) -> int:
    return _flags(f"{usage} | COPY_SRC | COPY_DST" if table.always_copyable else usage, known)


def _flags(usage: str, known: Mapping[str, int]) -> int:
    names = {name.strip() for name in usage.split("|")}
    if strange := sorted(names - known.keys()):
        raise ValueError(unknown("usage", strange[0], known))
    return sum(known[name] for name in names)
