"""NumPy's functions for traced arrays, in terms of the few operations that a page has.

A rule that does not take the arguments it is given leaves the result without a formula.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .formulas import formula
from .traced import RULES, Traced, combined, elementwise, has_traced, plain, promoted, traced

_MOST_PRODUCTS = 1 << 20


def _rearranging(function: Callable[..., Any], array: Any, *rest: Any, **options: Any) -> Traced:
    if has_traced([*rest, *options.values()]):
        raise NotImplementedError
    return traced(array).rearranged(lambda values: function(values, *rest, **options))


def _splitting(function: Callable[..., Any], array: Traced, at: Any, axis: int = 0) -> list[Traced]:
    if has_traced(at):
        raise NotImplementedError
    pieces = (function(whole, at, axis) for whole in (array.value, array.positions))
    return [Traced(value, array.source, places) for value, places in zip(*pieces, strict=True)]


def _combining(function: Callable[..., Any], parts: Any, *axis: int, **options: int) -> Traced:
    return combined(lambda arrays: function(arrays, *axis, **options), parts)


def _append(first: Any, second: Any, axis: int | None = None) -> Traced:
    return combined(lambda arrays: np.append(arrays[0], arrays[1], axis), [first, second])


def _pad(array: Traced, widths: Any) -> Traced:
    return combined(
        lambda arrays: np.pad(arrays[0], widths, constant_values=arrays[1]),
        [array, np.zeros((), array.dtype)],
    )


def _reduction(
    function: Callable[..., Any],
    operation: str,
    array: Any,
    axis: Any = None,
    *,
    keepdims: bool = False,
    dtype: Any = None,
) -> Traced:
    array, typed = traced(array), {"dtype": dtype} if dtype else {}
    value = np.asanyarray(function(array.value, axis=axis, keepdims=keepdims, **typed))
    axes = normalize_axis_tuple(range(array.ndim) if axis is None else axis, array.ndim)
    last, at_the_end = array, tuple(range(array.ndim - len(axes), array.ndim))
    if axes != at_the_end:
        last = array.rearranged(lambda values: np.moveaxis(values, axes, at_the_end))
    group = math.prod(array.shape[each] for each in axes)
    return Traced(value, formula(operation, value, last.formula, group=group) if group else None)


def _mean(array: Any, axis: Any = None, *, keepdims: bool = False, dtype: Any = None) -> Any:
    array = traced(array)
    total = np.sum(array, axis, keepdims=keepdims, dtype=np.float64)
    kind = dtype or (array.dtype if array.dtype.kind == "f" else np.float64)
    return (total / (array.size // max(total.size, 1))).astype(kind)


def _variance(array: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    squares = np.sum((array - _mean(array, axis, keepdims=True)) ** 2, axis, keepdims=keepdims)
    return squares / (array.size // max(squares.size, 1) - ddof)


def _norm(array: Any, *, axis: Any = None, keepdims: bool = False) -> Any:
    return np.sqrt(np.sum(array * 1.0 * array, axis, keepdims=keepdims))


def _sort(array: Traced) -> Traced:
    value = np.sort(array.value)
    return Traced(value, formula("sort", value, array.formula, group=value.shape[-1]))


def _median(array: Traced) -> Any:
    middle = slice((array.size - 1) // 2, array.size // 2 + 1)
    ordered = _sort(array.ravel())
    return _where(np.isnan(ordered[-1]), np.nan, _mean(ordered[middle]))


def _difference(array: Traced, *, axis: int = -1) -> Any:
    before = (slice(None),) * (axis % array.ndim)
    return array[*before, 1:] - array[*before, :-1]


def _product(first: Any, second: Any) -> Any:
    first, second = traced(first), traced(second)
    kind = np.result_type(first.dtype, second.dtype)
    if second.ndim == 1:
        return np.sum(first * second, -1).astype(kind)
    if min(first.ndim, second.ndim) < 2 or first.size * second.shape[-1] > _MOST_PRODUCTS:
        raise NotImplementedError
    return np.sum(first[..., None] * second[..., None, :, :], -2).astype(kind)


def _dot(first: Any, second: Any) -> Any:
    if max(np.ndim(first), np.ndim(second)) > 2:
        raise NotImplementedError
    return _product(first, second)


def _is_close(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    if not isinstance(b, int | float):
        b = traced(b) * 1.0
    return (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)


def _are_equal(first: Any, second: Any) -> Any:
    first, second = np.asarray(first), np.asarray(second)
    if first.shape != second.shape:
        raise NotImplementedError
    return np.all(first == second).item()


def _where(condition: Any, yes: Any, no: Any) -> Traced:
    value = np.where(*plain([condition, yes, no]))
    return elementwise("where", value, condition, *promoted([yes, no]))


def _without_nan(array: Any, *, nan: float = 0, posinf: Any = None, neginf: Any = None) -> Any:
    if array.dtype.kind != "f":
        return array
    largest = np.finfo(array.dtype).max
    array = _where(array == np.inf, largest if posinf is None else posinf, array)
    array = _where(array == -np.inf, -largest if neginf is None else neginf, array)
    return _where(np.isnan(array), nan, array)


def _mantissa_and_exponent(array: Traced) -> tuple[Traced, Traced]:
    """A limit in ULPs needs only the exponent."""
    mantissa, exponent = np.frexp(array.value)
    return Traced(mantissa, None), elementwise("exponent", exponent, array)


def _truth(function: Callable[..., Any], operation: str, array: Any, *a: Any, **k: Any) -> Traced:
    return _reduction(function, operation, traced(array).astype(bool), *a, **k)


_REARRANGING: tuple[Callable[..., Any], ...] = (
    np.reshape, np.ravel, np.transpose, np.swapaxes, np.moveaxis, np.squeeze, np.expand_dims,
    np.broadcast_to, np.roll, np.flip, np.repeat, np.tile, np.take, np.delete, np.diagonal, np.copy,
)  # fmt: skip
_COMBINING: tuple[Callable[..., Any], ...] = (
    np.concatenate, np.stack, np.vstack, np.hstack, np.dstack, np.column_stack,
)  # fmt: skip

RULES |= {function: partial(_rearranging, function) for function in _REARRANGING}
RULES |= {function: partial(_combining, function) for function in _COMBINING}
RULES |= {
    np.append: _append,
    np.pad: _pad,
    np.split: partial(_splitting, np.split),
    np.median: _median,
    np.sum: partial(_reduction, np.sum, "sum"),
    np.max: partial(_reduction, np.max, "max"),
    np.min: partial(_reduction, np.min, "min"),
    np.amax: partial(_reduction, np.max, "max"),
    np.amin: partial(_reduction, np.min, "min"),
    np.any: partial(_truth, np.any, "max"),
    np.all: partial(_truth, np.all, "min"),
    np.count_nonzero: partial(_truth, np.sum, "sum"),
    np.mean: _mean,
    np.var: _variance,
    np.std: lambda *arguments, **options: np.sqrt(_variance(*arguments, **options)),
    np.linalg.norm: _norm,
    np.sort: _sort,
    np.diff: _difference,
    np.matmul: _product,
    np.dot: _dot,
    np.isclose: _is_close,
    np.allclose: lambda *arguments, **options: np.all(_is_close(*arguments, **options)).item(),
    np.array_equal: _are_equal,
    np.where: _where,
    np.frexp: _mantissa_and_exponent,
    np.nan_to_num: _without_nan,
    np.clip: lambda array, low, high: np.minimum(np.maximum(array, low), high),
}
