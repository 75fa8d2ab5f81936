"""Whether two CPUs computed the same thing, though the last bits of their floats differ."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace
from numpy.typing import NDArray

from ..program.schema import Program

# Against an array's largest value. Even a float64 array may have been computed from float32 ones.
_RELATIVE, _RELATIVE_FOR_HALVES = 1e-5, 2e-3
_NOISE = 1e-12
"""An array of residuals is all rounding error, and has no larger value to be compared with."""
_SHARE_ROUNDED_OTHERWISE = 0.01
_DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")

Arrays = Mapping[str, NDArray[Any]]


def first_difference(a: Arrays, b: Arrays, *, exact: bool = False) -> str | None:
    """The name of an array that differs, by more than rounding unless `exact`."""
    for name in sorted(a.keys() | b.keys()):
        if name not in a or name not in b:
            return name
        x, y = a[name], b[name]
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            return name
        if not np.array_equal(x, y, equal_nan=True) and (exact or not _arrays_agree(x, y)):
            return name
    return None


def _arrays_agree(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if a.dtype.kind in "iu":
        # A float that lies at a half is rounded up on one CPU and down on the other.
        steps = np.maximum(a, b) - np.minimum(a, b)
        return bool(np.isin(steps, (0, 1)).all() and steps.mean() <= _SHARE_ROUNDED_OTHERWISE)
    if a.dtype.kind == "b":
        return False
    relative = _RELATIVE_FOR_HALVES if a.dtype == np.float16 else _RELATIVE
    largest = float(np.abs(a[np.isfinite(a)]).max(initial=0))
    with np.errstate(all="ignore"):
        return np.allclose(a, b, rtol=0, atol=relative * largest + _NOISE, equal_nan=True)


def programs_agree(a: Program, b: Program) -> bool:
    ours, theirs = _without_lines(a), _without_lines(b)
    if len(a.data) != len(b.data) or not documents_agree(ours, theirs):
        return False
    blocks = ((slice(start, start + size), kind) for start, size, kind in set(_blocks(ours)))
    return all(bytes_agree(a.data[block], b.data[block], kind) for block, kind in blocks)


def _without_lines(program: Program) -> Any:
    def strip(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: strip(item) for key, item in value.items() if key != "place"}
        return [strip(item) for item in value] if isinstance(value, list | tuple) else value

    return strip(to_builtins(replace(program, data=b"", sources="", shaders={})))


def _blocks(value: Any) -> Iterator[tuple[int, int, str | None]]:
    """The offset, the size and any type of each array in the program's data."""
    if isinstance(value, dict) and "$bytes" in value:
        yield value["$bytes"][0], value["$bytes"][1], None
    elif isinstance(value, dict) and {"offset", "size", "dtype"} <= value.keys():
        yield value["offset"], value["size"], value["dtype"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _blocks(item)


def bytes_agree(a: bytes, b: bytes, dtype: str | None = None) -> bool:
    """What is uploaded has no `dtype`, and a struct mixes several, so the likely ones are tried."""
    if a == b:
        return True
    if dtype:
        return _arrays_agree(np.frombuffer(a, dtype), np.frombuffer(b, dtype))
    # Halves and colours differ as integers do, by a rare step of one.
    narrow = ("uint8", "uint16") if len(a) % 2 == 0 else ("uint8",)
    if any(bytes_agree(a, b, kind) for kind in narrow):
        return True
    if len(a) % 4:
        return False
    words = np.frombuffer(a, np.uint32), np.frombuffer(b, np.uint32)
    changed = [np.abs(side[words[0] != words[1]].view(np.float32)) for side in words]
    # Small integers look like subnormal floats, which are all close to one another.
    are_floats = (np.maximum(*changed) >= np.finfo(np.float32).tiny).all()
    return bool(are_floats) and bytes_agree(a, b, "float32")


def documents_agree(a: Any, b: Any) -> bool:
    """JSON values. In a string, such as a shader, decimals may round and line ends may differ."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(documents_agree(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(documents_agree, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_RELATIVE, abs_tol=_NOISE)
    if isinstance(a, str) and isinstance(b, str) and a != b:
        x, y = (_DECIMAL.split(text.replace("\r\n", "\n")) for text in (a, b))
        return x[::2] == y[::2] and documents_agree([*map(float, x[1::2])], [*map(float, y[1::2])])
    return bool(a == b)
