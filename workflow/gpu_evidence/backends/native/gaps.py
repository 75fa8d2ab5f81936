"""Calls in which wgpu-py 0.33 departs from WebGPU, brought back in line or refused.

It drops a copy's `aspect` and an attachment's `depthSlice` without a word, and takes no null among
colour targets, so those go to its C binding directly.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wgpu import TextureUsage
from wgpu.backends.wgpu_native import _api as binding

from ...program.formats import texels_of
from ...program.schema import Json

_ASPECT_FORMATS = {
    ("depth24plus-stencil8", "depth-only"): "depth24plus",
    ("depth24plus-stencil8", "stencil-only"): "stencil8",
    ("depth32float-stencil8", "depth-only"): "depth32float",
    ("depth32float-stencil8", "stencil-only"): "stencil8",
}


def create_zeroed_buffer(device: Any, descriptor: Json) -> Any:
    """wgpu zeroes what a binding covers when it is first used, and leaves out a dynamic offset.

    What a shader wrote beyond that range would be zeroed later, and what it read would be stale.
    """
    if descriptor.get("mapped_at_creation") or descriptor["size"] % 4:
        return device.create_buffer(**descriptor)
    buffer = device.create_buffer(**descriptor | {"mapped_at_creation": True})
    buffer.unmap()
    return buffer


def create_texture(device: Any, descriptor: Json) -> Any:
    """After a pass on one slice of a 3D texture, wgpu would leave the other slices unzeroed."""
    usage = descriptor["usage"]
    if descriptor.get("dimension") != "3d" or not usage & TextureUsage.RENDER_ATTACHMENT:
        return device.create_texture(**descriptor)
    texture = device.create_texture(**descriptor | {"usage": usage | TextureUsage.COPY_DST})
    for level in range(texture.mip_level_count):
        width, height, depth = size = [max(side >> level, 1) for side in texture.size]
        row = width * texels_of(texture.format).block_bytes
        zeros = memoryview(bytes(row * height * depth))
        layout = {"bytes_per_row": row, "rows_per_image": height}
        write_texture(device.queue, {"texture": texture, "mip_level": level}, zeros, layout, size)
    return texture


def create_view(texture: Any, descriptor: Json | None = None) -> Any:
    """With WebGPU's defaults for the dimension and the format."""
    fields = dict(descriptor or {})
    if fields.get("swizzle", "rgba") != "rgba":
        raise NotImplementedError("wgpu-py would ignore this view's `swizzle`")
    if texture.dimension == "2d" and texture.depth_or_array_layers > 1:
        fields.setdefault("dimension", "2d-array")
    if format := _ASPECT_FORMATS.get((texture.format, fields.get("aspect", "all"))):
        fields.setdefault("format", format)
    return texture.create_view(**fields)


def create_render_pipeline(device: Any, descriptor: Json) -> Any:
    if descriptor.get("primitive", {}).get("unclipped_depth"):
        raise NotImplementedError("wgpu-py would ignore this pipeline's `unclippedDepth`")
    translate = device._create_color_target_state

    def with_holes(target: Json | None) -> Any:
        return translate(target) if target else binding.new_struct("WGPUColorTargetState")

    with _replacing(device, "_create_color_target_state", with_holes):
        return device.create_render_pipeline(**descriptor)


def create_render_bundle_encoder(device: Any, descriptor: Json) -> Any:
    binding.enummap.setdefault("TextureFormat.none", 0)
    formats = [name or "none" for name in descriptor["color_formats"]]
    return device.create_render_bundle_encoder(**descriptor | {"color_formats": formats})


def begin_render_pass(encoder: Any, descriptor: Json) -> Any:
    if all(colour and "depth_slice" not in colour for colour in descriptor["color_attachments"]):
        return encoder.begin_render_pass(**descriptor)
    translate = encoder._create_render_pass_color_attachment

    def with_slice(colour: Json | None) -> Any:
        if colour is None:
            unsliced = binding.lib.WGPU_DEPTH_SLICE_UNDEFINED
            return binding.new_struct("WGPURenderPassColorAttachment", depthSlice=unsliced)
        attachment = translate(colour)
        attachment.depthSlice = colour.get("depth_slice", attachment.depthSlice)
        return attachment

    with _replacing(encoder, "_create_render_pass_color_attachment", with_slice):
        return encoder.begin_render_pass(**descriptor)


@contextmanager
def _replacing(owner: Any, method: str, stand_in: object) -> Iterator[None]:
    setattr(owner, method, stand_in)
    try:
        yield
    finally:
        delattr(owner, method)


def clear_buffer(encoder: Any, buffer: Any, offset: int = 0, size: int | None = None) -> None:
    # WebGPU allows a size of zero.
    if size != 0:
        encoder.clear_buffer(buffer, offset, size)


def write_mapped_range(buffer: Any, data: memoryview, offset: int) -> None:
    buffer.write_mapped(data, offset)


def write_texture(queue: Any, texels: Json, data: memoryview, layout: Json, size: Any) -> None:
    binding.libf.wgpuQueueWriteTexture(
        queue._internal,
        _texture_info(texels),
        binding.ffi.from_buffer(data),
        data.nbytes,
        binding.new_struct_p("WGPUTexelCopyBufferLayout *", **_layout(layout)),
        _extent(size),
    )


def copy_buffer_to_texture(encoder: Any, rows: Json, texels: Json, size: Any) -> None:
    arguments = _buffer_info(rows), _texture_info(texels), _extent(size)
    binding.libf.wgpuCommandEncoderCopyBufferToTexture(encoder._internal, *arguments)


def copy_texture_to_buffer(encoder: Any, texels: Json, rows: Json, size: Any) -> None:
    arguments = _texture_info(texels), _buffer_info(rows), _extent(size)
    binding.libf.wgpuCommandEncoderCopyTextureToBuffer(encoder._internal, *arguments)


def _texture_info(texels: Json) -> Any:
    x, y, z = binding._tuple_from_origin3d(texels)
    return binding.new_struct_p(
        "WGPUTexelCopyTextureInfo *",
        texture=texels["texture"]._internal,
        mipLevel=texels.get("mip_level", 0),
        origin=binding.new_struct("WGPUOrigin3D", x=x, y=y, z=z),
        aspect=texels.get("aspect", "all"),
    )


def _buffer_info(rows: Json) -> Any:
    layout = binding.new_struct("WGPUTexelCopyBufferLayout", **_layout(rows))
    buffer = rows["buffer"]._internal
    return binding.new_struct_p("WGPUTexelCopyBufferInfo *", layout=layout, buffer=buffer)


def _layout(rows: Json) -> Json:
    undefined = binding.lib.WGPU_COPY_STRIDE_UNDEFINED
    return {
        "offset": rows.get("offset", 0),
        "bytesPerRow": rows.get("bytes_per_row", undefined),
        "rowsPerImage": rows.get("rows_per_image", undefined),
    }


def _extent(size: Any) -> Any:
    width, height, layers = binding._tuple_from_extent3d(size)
    fields = {"width": width, "height": height, "depthOrArrayLayers": layers}
    return binding.new_struct_p("WGPUExtent3D *", **fields)
