"""Makes built-in functions as bad as WGSL allows: wild outside their domain, inexact inside it.

Neither is a finding by itself, since `select(0.0, sqrt(v), v >= 0.0)` is sound. The experiment's
own checks decide, and these lines are named if they fail.
"""

import struct
from functools import partial
from typing import NamedTuple

from ...wgsl import syntax, types
from ...wgsl.inference import common, concrete, scalar_of, with_scalar
from ...wgsl.tokens import WgslError
from .rewrite import Note, Observation, Rewrite


class Domain(NamedTuple):
    """`outside` is WGSL about the arguments `a`, `b` and `c`, whose type is `T`."""

    outside: str
    description: str
    cure: str


_NOT_POSITIVE = Domain("a <= T(0)", "a number that is not positive", "Clamp it with `max`.")
_BEYOND_ONE = Domain("a * a > T(1)", "a number outside -1 to 1", "Clamp it.")
_DOMAINS = {
    "sqrt": Domain("a < T(0)", "a negative number", "Take `max(x, 0.0)` first."),
    "inverseSqrt": _NOT_POSITIVE,
    "log": _NOT_POSITIVE,
    "log2": _NOT_POSITIVE,
    "asin": _BEYOND_ONE,
    "acos": _BEYOND_ONE,
    "acosh": Domain("a < T(1)", "a number below 1", "Clamp it with `max`."),
    "atanh": Domain("a * a >= T(1)", "a number that is not between -1 and 1", "Clamp it."),
    "atan2": Domain("(a == T(0)) & (b == T(0))", "two zeros", "Treat the origin apart."),
    "pow": Domain(
        "(a < T(0)) | ((a == T(0)) & (b <= T(0)))",
        "a base that is not positive",
        "Multiply instead, or take `abs` of the base.",
    ),
    "normalize": Domain("dot(a, a) == 0.0", "a vector of length zero", "Test the length first."),
    "smoothstep": Domain("a == b", "two equal edges", "Use `step` there."),
    "sin": Domain("a * a > T(9.87)", "an angle outside -pi to pi", "Reduce the angle first."),
    "cos": Domain("a * a > T(9.87)", "an angle outside -pi to pi", "Reduce the angle first."),
}
# Half of what WGSL allows, which leaves the other half to the adapter's own error.
_SINE_ERROR = {types.F32: 2.0**-12, types.F16: 2.0**-8}
_ULP = {types.F32: 2.0**-24, types.F16: 2.0**-11}
_LOG2_ERROR = {types.F32: 2.0**-21, types.F16: 2.0**-7}
_ALLOWED = {
    "sin": "an absolute error of 2^-11 (2^-7 in f16)",
    "cos": "an absolute error of 2^-11 (2^-7 in f16)",
    "pow": "the error of `exp2(y * log2(x))`",
}


def guard_built_in(rewrite: Rewrite, call: syntax.Call) -> None:
    name = call.callee.name
    if name not in _DOMAINS or rewrite.inference.is_constant(call):
        return
    try:
        operand = concrete(common([rewrite.inference.type_of(each) for each in call.arguments]))
    except WgslError as error:
        rewrite.leave_unchecked(call, str(error))
        return
    if scalar_of(operand) not in _ULP:
        operand = with_scalar(operand, types.F32)
    function, names = f"ge__{name}{call.start}", "abc"[: len(call.arguments)]
    first = "a.x" if isinstance(operand, types.Vector) else "a"
    body = [
        f"let outside = {_DOMAINS[name].outside};",
        f"let example = select(T(0), a, outside){first[1:]};",
        # Inverted, since the example may be zero and is no NaN.
        rewrite.probe(
            partial(_explain, rewrite, call), "any(outside)", ["~bitcast<u32>(f32(example))"]
        ),
        f"let exact = {name}({', '.join(names)});",
        *_result(name, scalar_of(operand)),
    ]
    signature = ", ".join(f"{each}: {operand}" for each in names)
    rewrite.define(
        function, signature, operand, [line.replace("T(", f"{operand}(") for line in body]
    )
    rewrite.edits.replace(call.callee, function)
    if name in _ALLOWED:
        message = f"WGSL allows `{name}` {_ALLOWED[name]}, and strict adds half of that"
        cure = "Derive the tolerance from WGSL's bound."
        rewrite.remarks.append(Observation("accuracy", rewrite.line(call), name, message, cure))


def _result(name: str, scalar: types.Scalar) -> list[str]:
    """The wild value is infinity, which survives `max` and a product with zero."""
    wild = f"T({scalar}(ge__header.infinity))"
    if name in ("sin", "cos"):
        # WGSL gives no bound beyond pi. GPUs lose accuracy gradually there, and so does this.
        growth = "select(T(1), abs(a) / 3.14159, outside)"
        return [f"return exact - sign(exact) * {_SINE_ERROR[scalar]} * {growth};"]
    if name == "pow":
        ulp, near_one = _ULP[scalar], _LOG2_ERROR[scalar]
        return [
            "let logarithm = abs(log2(select(T(1), a, a > T(0))));",
            f"let slack = select({3 * ulp} * logarithm, T({near_one}), logarithm <= T(1));",
            f"let allowed = 0.69 * abs(b) * slack + (3.0 + 2.0 * abs(b) * logarithm) * {ulp};",
            f"return select(exact * (1.0 - 0.5 * allowed), {wild}, outside);",
        ]
    return [f"return select(exact, {wild}, outside);"]


def _explain(rewrite: Rewrite, call: syntax.Call, note: Note) -> Observation:
    name, domain = call.callee.name, _DOMAINS[call.callee.name]
    (example,) = struct.unpack("f", struct.pack("I", note.details[0] ^ 0xFFFFFFFF))
    such_as = f" ({example:.6g})" if example else ""
    message = (
        f"{rewrite.who(note)} takes `{name}` of {domain.description}{such_as}, "
        "for which WGSL promises no result"
    )
    return Observation("domain", rewrite.line(call), name, message, domain.cure)
