"""Makes wgpu treat a shader as a browser does. Most shaders need nothing, and are not parsed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from math import prod

from .edits import Edits
from .module import Module, read_module
from .pointer_parameters import without_pointer_parameters
from .syntax import Directive, Name, StructDeclaration
from .tokens import WgslError
from .types import Array, Struct, round_up
from .workgroup_memory import zero_workgroup_memory

_NEEDS_REWRITE = re.compile(r"\b(workgroup|subgroups|align|ptr|requires)\b")
# A shader may use these in wgpu, but must not ask for them as it does in a browser.
# Engines also list whatever the browser offers, and wgpu names the construct if one is really used.
_UNSPOKEN = (
    "subgroups", "unrestricted_pointer_parameters", "subgroup_id", "subgroup_uniformity",
    "subgroup_size_control", "texture_and_sampler_let", "uniform_buffer_standard_layout",
    "linear_indexing", "swizzle_assignment", "texture_formats_tier1", "immediate_address_space",
    "fragment_depth", "buffer_view",
)  # fmt: skip
_NEEDS_LIMITS = re.compile(r"\bworkgroup\b|\bworkgroup_size\b(?!\s*\([\d\s,iu]*\))")


@lru_cache(maxsize=256)
def for_wgpu(code: str) -> str:
    """The text for `createShaderModule`, with every line at its number.

    What is not WGSL comes back unchanged, so that the compiler gives its own error.
    """
    if not _NEEDS_REWRITE.search(code):
        return code
    try:
        module, _ = without_pointer_parameters(read_module(code))
        edits = Edits(module)
        _drop_extensions(module, edits)
        _name_array_sizes(module, edits)
        _state_alignments(module, edits)
        zero_workgroup_memory(module, edits)
    except WgslError:
        return code
    return edits.applied()


def check_workgroup_limits(
    code: str, entry: str | None, constants: Mapping[str, float], limits: Mapping[str, int]
) -> None:
    """Raises `ValueError` where a browser refuses a compute pipeline for its workgroup.

    `code` is the author's text, and `limits` holds the device's, by WebGPU's names. Other faults
    are left to wgpu.
    """
    if not _NEEDS_LIMITS.search(code):
        return
    try:
        module = read_module(code)
        if not (function := module.entry_point("compute", entry)):
            return
        sides = module.workgroup_size(function, constants)
        memory = {
            variable.name: module.size_of(module.stored_type(variable.type), constants)
            for variable in module.variables(function, "workgroup")
            if variable.type
        }
    except WgslError:
        return
    shape = " x ".join(map(str, sides))
    if min(sides) < 1:
        raise ValueError(f"the workgroup of `{function.name}` is {shape}, which is empty")
    for name, size in memory.items():
        if size < 1:
            raise ValueError(f"the workgroup array `{name}` needs at least one element")
    total = sum(round_up(16, size) for size in memory.values())
    demands = {
        **{
            f"maxComputeWorkgroupSize{axis}": (side, f"is {shape}")
            for axis, side in zip("XYZ", sides, strict=True)
        },
        "maxComputeInvocationsPerWorkgroup": (prod(sides), f"has {prod(sides)} invocations"),
        "maxComputeWorkgroupStorageSize": (total, f"uses {total} bytes of memory"),
    }
    for limit, (demand, description) in demands.items():
        if demand > limits[limit]:
            raise ValueError(
                f"the workgroup of `{function.name}` {description}, "
                f"which exceeds the limit {limit} ({limits[limit]})"
            )


def _drop_extensions(module: Module, edits: Edits) -> None:
    for node in module.unit.declarations:
        if isinstance(node, Directive) and node.keyword != "diagnostic":
            kept = [name for name in map(module.text, node.arguments) if name not in _UNSPOKEN]
            if len(kept) < len(node.arguments):
                edits.replace(node, f"{node.keyword} {', '.join(kept)};" if kept else "")


def _state_alignments(module: Module, edits: Edits) -> None:
    """wgpu forgets a struct's `@align` attributes when it places that struct in another."""
    for node in module.declared.values():
        if isinstance(node, StructDeclaration):
            for member in node.members:
                stored = module.stored_type(member.type)
                if isinstance(stored, Struct | Array) and not member.attribute("align"):
                    edits.insert(member.start, f"@align({stored.alignment}) ")


def _name_array_sizes(module: Module, edits: Edits) -> None:
    """wgpu aborts on `array<f32, A + B>`, but takes an override that is declared as `A + B`."""
    for node in module.unit.walk():
        match node:
            case Name(name="array", declaration=None, template=[_, size]):
                if not isinstance(size, Name) and module.needs_override(size):
                    name = module.fresh_name(f"size_{size.start}")
                    edits.append(f"override {name} = {module.text(size)};")
                    edits.replace(size, name)
