"""Makes wgpu round as Chrome does, where Chrome's compiler does not leave a built-in to the driver.

WGSL allows either result, but a replay is held to Chrome's bits.
"""

import math
import re
from contextlib import suppress

from . import types
from .edits import Edits
from .inference import Inference, common, concrete, scalar_of, with_scalar
from .module import Module, read_module
from .syntax import Call, Name
from .tokens import WgslError

_NEEDS_REWRITE = re.compile(r"\b(smoothstep|normalize)\b")
_SMOOTHSTEP = """fn {name}(low: {T}, high: {T}, x: {T}) -> {T} {{
  let t = clamp((x - low) / (high - low), {T}(0), {T}(1));
  return t * (t * ({T}(3) - {T}(2) * t));
}}"""


def rounding_as_chrome(code: str) -> str:
    """Every line keeps its number."""
    if not _NEEDS_REWRITE.search(code):
        return code
    try:
        module = read_module(code)
    except WgslError:
        return code
    edits, inference = Edits(module), Inference(module)
    for node in module.unit.walk():
        with suppress(WgslError):
            match node:
                case Call(callee=Name(name="smoothstep", declaration=None)):
                    _spell_out_smoothstep(node, module, inference, edits)
                case Call(callee=Name(name="normalize", declaration=None), arguments=[_]):
                    _normalize_in_full_precision(node, module, inference, edits)
    return edits.applied()


def _spell_out_smoothstep(call: Call, module: Module, inference: Inference, edits: Edits) -> None:
    if inference.is_constant(call):
        return
    operand = concrete(common([inference.type_of(each) for each in call.arguments]))
    if scalar_of(operand) != types.F16:
        operand = with_scalar(operand, types.F32)
    name = module.fresh_name(f"smoothstep_{call.start}")
    edits.append(_SMOOTHSTEP.format(name=name, T=operand))
    edits.replace(call.callee, name)


def _normalize_in_full_precision(
    call: Call, module: Module, inference: Inference, edits: Edits
) -> None:
    """wgpu rounds a vector of abstract numbers to f32 first."""
    (vector,) = call.arguments
    of = inference.type_of(vector)
    if of == concrete(of) or _NEEDS_REWRITE.search(module.text(vector)):
        return
    parts = [float(part) for part in module.value(vector)]
    if length := math.hypot(*parts):
        edits.replace(call, f"vec{len(parts)}({', '.join(repr(part / length) for part in parts)})")
