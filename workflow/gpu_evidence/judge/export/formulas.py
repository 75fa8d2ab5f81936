"""How a flat array follows from the readbacks. `page/verdict/formulas.js` evaluates it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...api import Array

ELEMENTWISE = frozenset((
    "add", "subtract", "multiply", "divide", "power", "square", "sqrt", "negative", "absolute",
    "minimum", "maximum", "hypot", "floor", "ceil", "sign", "exp", "log", "log2", "sin", "cos",
    "equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "isfinite", "isnan",
    "isinf", "logical_and", "logical_or", "logical_not", "bitwise_and", "bitwise_or", "bitwise_xor",
    "ldexp",
))  # fmt: skip
"""NumPy's names for the functions that a page has."""

MOST_BYTES = 32 << 20
"""Of all formulas' arrays, before deflating. A comparison that would pass this is left out."""

_DEEPEST = 150
"""Formulas are walked by recursion."""

# NumPy works a type's name out anew each time, in Python.
_NAMES = {np.dtype(name): name for name in (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64",
)}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Formula:
    """`operation` is one of `ELEMENTWISE`, whose shorter inputs repeat, or one of these.

    read: the readback `name`. constant: `data`. gather: the input at the positions in `data`.
    join: the inputs, one after the other. cast, view: the input's values or bytes as `dtype`.
    where: as in NumPy. exponent: the second result of `frexp`.
    sum, max, min, sort: over each run of `group` values.
    """

    operation: str
    dtype: str
    size: int
    inputs: tuple["Formula", ...] = ()
    data: Array | None = None
    name: str = ""
    group: int = 0

    @cached_property
    def digest(self) -> bytes:
        inputs = [each.digest for each in self.inputs]
        content = hashlib.sha1(f"{self.operation, self.dtype, self.name, self.group}".encode())
        content.update(b"".join(inputs))
        if self.data is not None:
            content.update(np.ascontiguousarray(self.data).data)
        return content.digest()

    @cached_property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.inputs), default=0)

    @cached_property
    def reads(self) -> bool:
        return self.operation == "read" or any(each.reads for each in self.inputs)


def formula(
    operation: str, like: Array, *inputs: Formula | None, name: str = "", group: int = 0
) -> Formula | None:
    """For a result that is `like` this. None stands for what a page cannot compute."""
    known = tuple(each for each in inputs if each and each.depth < _DEEPEST)
    if len(known) < len(inputs) or like.dtype not in _NAMES:
        return None
    return Formula(operation, _NAMES[like.dtype], like.size, known, name=name, group=group)


def constant(values: Array) -> Formula | None:
    if values.dtype not in _NAMES or values.nbytes > MOST_BYTES:
        return None
    # A page holds 64-bit integers as floats.
    is_wide = values.dtype.kind in "iu" and values.itemsize == 8
    data = values.astype(np.float64 if is_wide else values.dtype).ravel()
    if is_wide and np.abs(data).max(initial=0) >= 2**53:
        return None
    return Formula("constant", _NAMES[values.dtype], values.size, data=data)


def gathered(source: Formula | None, positions: Array) -> Formula | None:
    if source is None:
        return None
    flat = positions.ravel()
    if flat.size == source.size and np.array_equal(flat, np.arange(flat.size, dtype=flat.dtype)):
        return source
    return Formula("gather", source.dtype, flat.size, (source,), flat)
