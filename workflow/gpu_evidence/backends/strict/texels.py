"""Checks the coordinates, layer, level and sample of `textureLoad` and `textureStore`."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest

from ...wgsl import syntax, types
from .rewrite import Note, Observation, Rewrite, signed

Limits = dict[str, tuple[str, str]]
"""By the name that a finding gives it: a selector, and the count that it must stay below."""

NO_TEXEL = "0xffffffffu"

_CURE = "Compare with `textureDimensions` first, or clamp the coordinates."
_COUNTS = {"layer": "textureNumLayers", "level": "textureNumLevels", "sample": "textureNumSamples"}


def guard_texel(
    rewrite: Rewrite, call: syntax.Call, visit: Callable[[syntax.Node], None], access: str | None
) -> None:
    """Replaces the call by one that checks first. `visit` rewrites each argument.

    The function `access` is given the texel's number, or `NO_TEXEL` if it is out of bounds.
    """
    image, *others = call.arguments
    texture = rewrite.inference.type_of(image)
    assert isinstance(texture, types.Handle)
    selectors, function = _selectors(texture), f"ge__texel{call.start}"
    parameters = {f"ge__{name}": str(declared) for name, declared in selectors.items()}
    if call.callee.name == "textureLoad":
        name, result = "ge__image", rewrite.inference.type_of(call)
        rewrite.edits.replace(call.callee, function)
        arguments, parameters = [name, *parameters], {name: texture.spelling, **parameters}
    else:
        # wgpu stores only to a texture that is named, and not to a parameter.
        name, result = rewrite.module.text(image), None
        rewrite.edits.replace(syntax.Node(call.start, others[0].start), f"{function}(")
        parameters["ge__value"] = f"vec4<{texture.texel}>"
        arguments = [name, *parameters]
    for argument, converted in zip_longest(others, selectors.values()):
        rewrite.edits.insert(argument.start, f"{converted or ''}(")
        visit(argument)
        rewrite.edits.insert(argument.end, ")")
    real = f"{'return ' if result else ''}{call.callee.name}({', '.join(arguments)});"
    signature = ", ".join(f"{parameter}: {declared}" for parameter, declared in parameters.items())
    limits = _limits(texture, name)
    level = ", ge__level" if "level" in selectors else ""
    body = [f"let ge__size = textureDimensions({name}{level});", *_checks(rewrite, call, limits)]
    if access:
        body.append(f"_ = {access}({_texel_number(limits)});")
    rewrite.define(function, signature, result, [*body, real])


def _selectors(texture: types.Handle) -> dict[str, types.Type]:
    """The arguments that pick a texel, each with the signed type that it is converted to."""
    coordinates = types.Vector(texture.dimensions, types.I32)
    selectors: dict[str, types.Type] = {"at": coordinates if texture.dimensions > 1 else types.I32}
    if texture.name.endswith("_array"):
        selectors["layer"] = types.I32
    if "multisampled" in texture.name:
        selectors["sample"] = types.I32
    elif "storage" not in texture.name and "external" not in texture.name:
        selectors["level"] = types.I32
    return selectors


def _limits(texture: types.Handle, image: str) -> Limits:
    selectors = _selectors(texture)
    limits = {
        name: (f"ge__{name}", f"{count}({image})")
        for name, count in _COUNTS.items()
        if name in selectors
    }
    for axis in "xyz"[: texture.dimensions]:
        component = f".{axis}" if texture.dimensions > 1 else ""
        limits[f"{axis} ="] = (f"ge__at{component}", f"ge__size{component}")
    return limits


def _texel_number(limits: Limits) -> str:
    """Counted row by row, and then by slice or layer."""
    number, inside = "0u", []
    for name in filter(limits.__contains__, ("layer", "z =", "y =", "x =")):
        given, limit = limits[name]
        number = f"({number} * {limit} + u32({given}))"
        inside.append(f"(u32({given}) < {limit})")
    return f"select({NO_TEXEL}, {number}, {' & '.join(inside)})"


def _checks(rewrite: Rewrite, call: syntax.Call, limits: Limits) -> list[str]:
    checks = []
    for name, (given, limit) in limits.items():
        explain, happened = partial(_explain, rewrite, call, name), f"u32({given}) >= {limit}"
        checks.append(rewrite.probe(explain, happened, [limit, f"u32({given})"]))
    return checks


def _explain(rewrite: Rewrite, call: syntax.Call, limit: str, note: Note) -> Observation:
    size, given, _ = note.details
    texture = rewrite.module.text(call.arguments[0])
    verb = "reads" if call.callee.name == "textureLoad" else "writes"
    message = (
        f"{rewrite.who(note)} {verb} the texture `{texture}` at {limit} "
        f"{signed(given)}, outside 0 to {size - 1}"
    )
    return Observation("bounds", rewrite.line(call), f"{verb} {texture}", message, _CURE)
