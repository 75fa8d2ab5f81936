"""An array that computes as NumPy does, and remembers how its values follow from the readbacks.

What it cannot follow still counts as coming from a readback, and has no formula. A value that
leaves it, as through `math.sqrt` or an `if`, looks like a constant; `rehearsal.py` finds those.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...api import Array
from .formulas import ELEMENTWISE, Formula, constant, formula, gathered
from .steering import decided, note_escape, step

RULES: dict[Callable[..., Any], Callable[..., Any]] = {}
"""Stand-ins for NumPy's functions, from `rules.py`."""

_REARRANGING = ("reshape", "ravel", "flatten", "transpose", "swapaxes", "squeeze", "repeat", "copy")
_LIKE_THE_FUNCTION = ("sum", "mean", "max", "min", "any", "all", "std", "var", "clip")
_OF_BOOLEANS = {"invert": "logical_not", "add": "logical_or", "multiply": "logical_and"}
_ALIVE: WeakValueDictionary[int, "Traced"] = WeakValueDictionary()


class Traced(NDArrayOperatorsMixin):
    """Its values are those of `source` at `positions`, or without these all of them in order."""

    def __init__(self, value: Any, source: Formula | None, positions: Array | None = None) -> None:
        self.value, self.source, self._positions = np.asanyarray(value), source, positions
        self.is_number = False
        """It stands for a number of Python's, which takes the type of the array that it meets."""
        _ALIVE[id(self)] = self
        step()

    @property
    def positions(self) -> Array:
        if self._positions is None:
            return self._in_order
        return self._positions

    @cached_property
    def _in_order(self) -> Array:
        return np.arange(self.value.size, dtype=np.int32).reshape(self.value.shape)

    @property
    def formula(self) -> Formula | None:
        return self.source if self._positions is None else gathered(self.source, self._positions)

    def rearranged(self, move: Callable[[Any], Any]) -> "Traced":
        """`move` may choose and place values, and not compute with them."""
        value = move(self.value)
        if not self.source:
            return Traced(value, None)
        return Traced(value, self.source, np.asanyarray(move(self.positions)))

    def astype(self, dtype: Any, *_: Any, **__: Any) -> "Traced":
        value = self.value.astype(dtype)
        return Traced(value, formula("cast", value, self.formula))

    def view(self, dtype: Any) -> "Traced":
        value = self.value.view(dtype)
        if 8 in (value.itemsize, self.value.itemsize):
            return Traced(value, None)
        return Traced(value, formula("view", value, self.formula))

    def item(self) -> "Traced":
        number = self.reshape(()).astype(type(self.value.item()))
        number.is_number = True
        return number  # type: ignore[no-any-return]

    def tolist(self) -> Any:
        return [item.tolist() for item in self] if self.value.ndim else self.item()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "T":
            return self.rearranged(np.transpose)
        if name in _REARRANGING:
            return lambda *a, **k: self.rearranged(lambda x: getattr(x, name)(*plain(a), **k))
        if name in _LIKE_THE_FUNCTION:
            return partial(getattr(np, name), self)
        found = getattr(self.value, name)
        if name in ("fill", "sort", "put", "partition"):
            self._overwritten()
        if name in ("tobytes", "data"):
            note_escape()
        if name == "flat":
            return Traced(self.value.ravel(), None)
        return partial(untraced, found) if callable(found) else _lost(found)

    def __getitem__(self, index: Any) -> "Traced":
        if has_traced(index):
            return Traced(self.value[plain(index)], None)
        return self.rearranged(lambda array: array[index])

    def __setitem__(self, index: Any, values: Any) -> None:
        def assigned(arrays: list[Array]) -> Array:
            result = arrays[0].copy()
            result[plain(index)] = arrays[1]
            return result

        after = combined(assigned, [self, traced(values).astype(self.value.dtype)])
        self._overwritten()
        self.value[...] = after.value
        if not has_traced(index):
            self.source, self._positions = after.source, after.positions

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        for target in options.get("out", ()):
            if isinstance(target, Traced):
                target._overwritten()
        if method != "__call__" or options.keys() - {"dtype"}:
            return untraced(getattr(ufunc, method), *inputs, **options)
        if ufunc in RULES:
            return self.__array_function__(ufunc, (), inputs, options)
        value, name = ufunc(*plain(inputs), **options), ufunc.__name__
        of_numbers = all(map(_is_number, inputs))
        if ufunc.nout == 1 and value.dtype == bool and name in _OF_BOOLEANS:
            # Python's own booleans add up as integers.
            name = "" if of_numbers else _OF_BOOLEANS[name]
        if name not in ELEMENTWISE or _is_beyond_javascript(name, value):
            return _lost(value)
        result = elementwise(name, value, *promoted(inputs, options.get("dtype")))
        result.is_number = of_numbers
        return result

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        try:
            return RULES[function](*arguments, **options)
        except (KeyError, TypeError, NotImplementedError):
            return untraced(function, *arguments, **options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        note_escape()
        values: Array = self.value.astype(dtype or self.value.dtype, copy=bool(copy))
        return values

    def __iter__(self) -> Iterator["Traced"]:
        return (self[index] for index in range(len(self.value)))

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return decided(bool(self.value), True, False)

    def __float__(self) -> float:
        return decided(float(self.value), 1e-9, 1e9)

    def __int__(self) -> int:
        return decided(int(self.value), 1, 0)

    def __index__(self) -> int:
        return decided(operator.index(self.value), 1, 0)

    def __round__(self, digits: int | None = None) -> Any:
        return decided(round(self.value.item(), digits), 0, 10**9)

    def __hash__(self) -> int:
        return hash(self.value.item())

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def _overwritten(self) -> None:
        for other in list(_ALIVE.values()):
            if np.may_share_memory(other.value, self.value):
                other.source = None


def forget_all() -> None:
    """What a judge keeps for its next call belongs to another run."""
    for array in list(_ALIVE.values()):
        array.source = None


def traced(values: Any) -> Traced:
    """From whatever `np.asarray` takes."""
    if isinstance(values, Traced):
        return values
    if has_traced(values):
        return combined(np.stack, values)
    array = np.asanyarray(values)
    return Traced(array, constant(array))


def combined(place: Callable[[list[Array]], Array], parts: Any) -> Traced:
    """`place` puts several arrays into one."""
    parts = [traced(part) for part in parts]
    value = place([part.value for part in parts])
    starts = np.cumsum([0, *(part.value.size for part in parts)], dtype=np.int32)
    positions = [
        np.arange(start, end, dtype=np.int32).reshape(part.value.shape)
        for part, start, end in zip(parts, starts, starts[1:], strict=False)
    ]
    joined = formula("join", np.empty(starts[-1], value.dtype), *(p.formula for p in parts))
    return Traced(value, joined, place(positions))


def elementwise(operation: str, value: Any, *inputs: Any) -> Traced:
    value = np.asanyarray(value)
    spread = (spread_over(traced(each), value.shape) for each in inputs)
    return Traced(value, formula(operation, value, *spread))


def promoted(inputs: Any, dtype: Any = None) -> list[Any]:
    """Beside a float32 array, 0.1 is rounded to float32 before anything is computed."""
    if dtype is None and not any(map(_is_number, inputs)):
        return list(inputs)
    inputs = [each if _is_number(each) else traced(each) for each in inputs]
    kind = np.dtype(dtype or np.result_type(*plain(inputs)))
    if kind.kind != "f" or kind == np.float64:
        return list(inputs)
    return [each if each.dtype == kind else each.astype(kind) for each in map(traced, inputs)]


def _is_number(value: Any) -> bool:
    return value.is_number if isinstance(value, Traced) else type(value) in (bool, int, float)


def spread_over(array: Traced, shape: tuple[int, ...]) -> Formula | None:
    """Broadcasts, unless repeating the whole array does the same."""
    own = array.value.shape
    if array.value.size == 1 or own == shape[len(shape) - len(own) :]:
        return array.formula
    return array.rearranged(lambda values: np.broadcast_to(values, shape)).formula


def untraced(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return _lost(function(*plain(arguments), **{k: plain(v) for k, v in options.items()}))


def has_traced(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return any(map(has_traced, values))
    return isinstance(values, Traced)


def plain(values: Any) -> Any:
    if type(values) in (list, tuple):
        return type(values)(map(plain, values))
    if not isinstance(values, Traced):
        return values
    return values.value.item() if values.is_number else values.value


def _lost(result: Any) -> Any:
    if type(result) in (list, tuple):
        return type(result)(map(_lost, result))
    return Traced(result, None) if isinstance(result, np.ndarray | np.generic | bool) else result


def _is_beyond_javascript(operation: str, value: Array) -> bool:
    """Its bit operations take 32 bits. The page itself notices integers that outgrow a float64."""
    return operation.startswith("bitwise") and value.itemsize == 8
