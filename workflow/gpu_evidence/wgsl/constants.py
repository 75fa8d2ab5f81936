"""The values of const and override expressions.

A scalar, vector or matrix is a NumPy array, in which int64 and float64 stand for the abstract
types. An array is a list, and a struct is a dict.
"""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from . import syntax, types
from .tokens import WgslError

Value = Any

_CONVERSION_ORDER = ("int64", "float64", "bool", "int32", "uint32", "float32", "float16")
_VECTOR_OR_MATRIX = re.compile(r"vec([234])|mat([234])x([234])")


def literal_type(text: str) -> types.Scalar:
    if text in ("true", "false"):
        return types.BOOL
    is_hex = text[:2] in ("0x", "0X")
    has_exponent = ("p" if is_hex else "e") in text.lower()
    if text[-1] in "iu" or (text[-1] in "fh" and (has_exponent or not is_hex)):
        return types.SUFFIXES[text[-1]]
    return types.ABSTRACT_FLOAT if has_exponent or "." in text else types.ABSTRACT_INT


def literal_value(text: str) -> Value:
    scalar = literal_type(text)
    if scalar == types.BOOL:
        return np.array(text == "true")
    digits = text[:-1] if scalar in types.SCALARS.values() else text
    if "int" in scalar.dtype:
        return np.array(int(digits, 0), scalar.dtype)
    return np.array(float.fromhex(digits) if "x" in text.lower() else float(digits), scalar.dtype)


def component_indices(swizzle: str) -> list[int]:
    return ["xyzwrgba".index(letter) % 4 for letter in swizzle]


def converted(value: Value, target: types.Type) -> Value:
    match target:
        case types.Scalar():
            return np.asarray(value).astype(target.dtype)
        case types.Vector() | types.Matrix():
            return converted(value, target.element)
        case types.Array():
            return [converted(item, target.element) for item in value]
    return value


def concrete(value: Value) -> Value:
    """What an abstract value becomes when nothing asks for another type."""
    return value.astype({"int64": "int32", "float64": "float32"}.get(value.dtype.name, value.dtype))


def bitcast(value: Value, target: types.Stored) -> Value:
    dtype = constructed(target, []).dtype
    return np.atleast_1d(concrete(value)).view(dtype).squeeze()


def constructed(target: types.Type, arguments: list[Value]) -> Value:
    """As `target(arguments)`, which without arguments is zero."""
    match target:
        case types.Scalar():
            return converted(arguments[0] if arguments else 0, target)
        case types.Vector():
            return converted(_joined(arguments or [np.array(0)], (target.count,)), target)
        case types.Matrix():
            shape = (target.count, target.element.count)
            return converted(_joined(arguments or [np.array(0)], shape), target)
        case types.Array():
            zeros = (constructed(target.element, []) for _ in range(target.count or 0))
            return converted(arguments or zeros, target)
        case types.Struct():
            given = arguments or [constructed(member.type, []) for member in target.members]
            pairs = zip(target.members, given, strict=True)
            return {member.name: converted(value, member.type) for member, value in pairs}
    raise ValueError


def unary(symbol: str, operand: Value) -> Value:
    return {"-": np.negative, "!": np.logical_not, "~": np.invert}[symbol](operand)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("<<", ">>"):
        return _OPERATORS[symbol](left, right.astype(left.dtype))
    left, right = _alike([left, right])
    if symbol == "*" and left.ndim + right.ndim > 2:
        return right @ left  # Matrices are held column by column.
    return _OPERATORS[symbol](left, right)


def built_in(call: syntax.Call, arguments: list[Value]) -> Value:
    """A built-in function, or a constructor that infers its type from its arguments."""
    name = call.callee.name
    if name == "array":
        return _alike(arguments) if hasattr(arguments[0], "dtype") else arguments
    if shaped := _VECTOR_OR_MATRIX.fullmatch(name):
        shape = tuple(int(count) for count in shaped.groups() if count)
        return _joined(arguments or [np.array(0)], shape)
    if name == "select":
        return np.where(arguments[2], *_alike(arguments[:2])[::-1])
    if name in FLOAT_FUNCTIONS:
        return FLOAT_FUNCTIONS[name](*_alike([*arguments, np.array(0.0)])[:-1])
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*_alike(arguments))
    raise WgslError(f"the value of `{name}(...)` is not known here", call.start)


def _alike(values: list[Value]) -> list[Value]:
    """Abstract values take the type of the others."""
    dtype = max((value.dtype.name for value in values), key=_CONVERSION_ORDER.index)
    return [value.astype(dtype) for value in values]


def _joined(parts: list[Value], shape: tuple[int, ...]) -> Value:
    flat = np.concatenate([np.ravel(part) for part in _alike(parts)])
    return np.full(shape, flat[0]) if flat.size == 1 else flat.reshape(shape)


def _divide(left: Value, right: Value) -> Value:
    if left.dtype.kind == "f":
        return left / right
    return (left - np.fmod(left, right)) // right  # WGSL rounds towards zero.


def _on_bits(function: Callable[[int], int]) -> Callable[[Value], Value]:
    def apply(value: Value) -> Value:
        results = [function(int(word) & 0xFFFFFFFF) for word in np.ravel(value)]
        return np.reshape(results, value.shape).astype(value.dtype)

    return apply


def _first_leading_bit(value: Value) -> Value:
    return _on_bits(lambda word: word.bit_length() - 1)(np.where(value < 0, ~value, value))


_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": _divide,
    "%": np.fmod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": operator.and_,
    "||": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(np, name) for name in ("abs", "all", "any", "dot", "sign", "transpose")},
    "min": np.minimum,
    "max": np.maximum,
    "clamp": np.clip,
    "countOneBits": _on_bits(int.bit_count),
    "countLeadingZeros": _on_bits(lambda word: 32 - word.bit_length()),
    "countTrailingZeros": _on_bits(lambda word: (word & -word or 1 << 32).bit_length() - 1),
    "firstLeadingBit": _first_leading_bit,
    "firstTrailingBit": _on_bits(lambda word: (word & -word).bit_length() - 1),
    "reverseBits": _on_bits(lambda word: int(f"{word:032b}"[::-1], 2)),
}
_AS_IN_NUMPY = (
    "acos acosh asin asinh atan atan2 atanh ceil cos cosh cross degrees exp exp2 floor log log2 "
    "pow radians round sin sinh sqrt tan tanh trunc"
)
FLOAT_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY.split()},
    "distance": lambda a, b: np.sqrt(np.sum((a - b) ** 2)),
    "fma": lambda a, b, c: a * b + c,
    "fract": lambda x: x - np.floor(x),
    "inverseSqrt": lambda x: 1 / np.sqrt(x),
    "length": lambda x: np.sqrt(np.sum(x * x)),
    "mix": lambda a, b, t: a * (1 - t) + b * t,
    "normalize": lambda x: x / np.sqrt(np.sum(x * x)),
    "saturate": lambda x: np.clip(x, 0, 1),
    "step": lambda edge, x: (edge <= x).astype(x.dtype),
}
