"""The calls that make pipelines."""

from collections.abc import Mapping

from .. import api as ge
from .bindings import layout_argument
from .descriptors import check_fields
from .objects import ObjectTable, expect_a
from .resources import described, format_value, shader_handle
from .schema import DEVICE, Call, Json, ref


def compute_pipeline_handle(table: ObjectTable, pipeline: ge.ComputePipeline) -> str:
    def make(handle: str) -> list[Call]:
        ours = {
            "label": handle,
            "layout": layout_argument(table, pipeline),
            "compute": _stage(table, pipeline.shader, pipeline.entry, pipeline.constants),
        }
        descriptor = described(table, pipeline, "ComputePipelineDescriptor", ours)
        return [Call(DEVICE, "createComputePipeline", [descriptor], handle)]

    expect_a(pipeline, ge.ComputePipeline)
    return table.handle(pipeline, "compute", make)


def render_pipeline_handle(table: ObjectTable, pipeline: ge.RenderPipeline) -> str:
    def make(handle: str) -> list[Call]:
        vertex = _stage(table, pipeline.shader, pipeline.vertex_entry, pipeline.vertex_constants)
        ours = {
            "label": handle,
            "layout": layout_argument(table, pipeline),
            "vertex": vertex | {"buffers": list(map(_vertex_buffer, pipeline.vertex_layouts))},
            "fragment": _fragment(table, pipeline),
            "primitive": {"topology": pipeline.topology, "cullMode": pipeline.cull},
            "depthStencil": _depth_and_stencil(pipeline.depth, pipeline.stencil),
            "multisample": {"count": pipeline.samples},
        }
        descriptor = described(table, pipeline, "RenderPipelineDescriptor", ours)
        return [Call(DEVICE, "createRenderPipeline", [descriptor], handle)]

    expect_a(pipeline, ge.RenderPipeline)
    return table.handle(pipeline, "render", make)


def _stage(
    table: ObjectTable, shader: ge.Shader, entry: str, constants: Mapping[str, float]
) -> Json:
    return {
        "module": ref(shader_handle(table, shader)),
        "entryPoint": entry,
        "constants": {name: float(value) for name, value in constants.items()},
    }


def _vertex_buffer(layout: ge.VertexLayout) -> Json:
    attributes = [
        {"shaderLocation": location, "format": format, "offset": offset}
        for location, (format, offset) in layout.attributes.items()
    ]
    return {"arrayStride": layout.stride, "stepMode": layout.step_mode, "attributes": attributes}


def _fragment(table: ObjectTable, pipeline: ge.RenderPipeline) -> Json | None:
    shader, entry = pipeline.fragment_shader or pipeline.shader, pipeline.fragment_entry
    if isinstance(pipeline.targets, str):
        raise TypeError(f"`targets` is a list, as in [{pipeline.targets!r}]")
    if entry is None:
        return None
    code = table.descriptor_of(shader_handle(table, shader))["code"]
    if not pipeline.targets and "@fragment" not in code:
        return None
    targets = [
        _target(ge.ColourTarget(target, pipeline.blend) if isinstance(target, str) else target)
        for target in pipeline.targets
    ]
    return _stage(table, shader, entry, pipeline.fragment_constants) | {"targets": targets}


def _target(target: ge.ColourTarget) -> Json:
    if not set(target.channels) <= set("rgba"):
        raise ValueError(f"`channels` holds letters of 'rgba', not {target.channels!r}")
    mask = sum(1 << "rgba".index(channel) for channel in set(target.channels))
    state = {"format": format_value(target.format), "writeMask": mask}
    if target.blend:
        check_fields("BlendState", target.blend)
        state["blend"] = {"color": {}, "alpha": {}, **target.blend}
    return state


def _depth_and_stencil(depth: ge.DepthTest | None, stencil: ge.StencilTest | None) -> Json | None:
    state: Json = {}
    if stencil:
        face = {
            "compare": stencil.compare,
            "passOp": stencil.on_pass,
            "failOp": stencil.on_fail,
            "depthFailOp": stencil.on_depth_fail,
        }
        state |= {
            "format": "stencil8",
            "stencilFront": face,
            "stencilBack": face,
            "stencilReadMask": stencil.read_mask,
            "stencilWriteMask": stencil.write_mask,
        }
    if depth:
        state |= {
            "format": depth.format,
            "depthCompare": depth.compare,
            "depthWriteEnabled": depth.write,
            "depthBias": depth.bias,
            "depthBiasSlopeScale": depth.bias_slope_scale,
            "depthBiasClamp": depth.bias_clamp,
        }
    return state or None
