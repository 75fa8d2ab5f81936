"""Values by field name, as the bytes of one of a shader's structs, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import unknown
from ..wgsl import syntax, types
from ..wgsl.module import read_module
from ..wgsl.tokens import WgslError, line_of
from .resources import Array
from .shaders import Shader

Fields = Mapping[str, Any]


def pack(shader: Shader, struct: str, fields: Fields | Sequence[Fields]) -> Array:
    """The bytes of the shader's `struct`, laid out by WGSL's rules, for a `Buffer` or a `Write`.

    `fields` has a value for every member: a number, an array, or a mapping for a struct. A matrix
    is given as NumPy and textbooks write it, `m[row, column]`, so `m * v` in the shader is `m @ v`.
    A `mat4x3` therefore has the shape (3, 4).

    A list of mappings gives an array of the struct, and so does a leading axis on the values.
    A value without that axis is then the same in every element.

    The result holds `uint32` words (`uint16` if the size is no multiple of 4), with a row for
    each element of an array. Padding is zero.
    """
    layout = _struct(shader, struct)
    count = _leading_count(layout, fields)
    if _runtime_array(layout):
        if count is not None:
            raise ValueError(f"{struct} ends in a runtime-sized array, so it cannot be in an array")
        layout = _with_count(layout, _runtime_count(layout, fields, struct))
    packed = np.zeros(() if count is None else (count,), _dtype(layout))
    _fill(packed, layout, fields, struct)
    word = np.dtype(np.uint16 if layout.size % 4 else np.uint32)
    return packed.reshape(-1).view(word).reshape(*packed.shape, layout.size // word.itemsize)


def unpack(shader: Shader, struct: str, data: Array) -> dict[str, Any]:
    """The reverse of `pack`: a readback of an array of `struct`, as a dict by field name.

    Each value has a leading axis for the elements. A struct that ends in a runtime-sized array
    fills `data` alone, and gets no such axis.
    """
    layout, raw = _struct(shader, struct), np.ascontiguousarray(data).tobytes()
    if tail := _runtime_array(layout):
        layout = _with_count(layout, max(0, len(raw) - layout.members[-1].offset) // tail.stride)
        record = np.frombuffer(raw.ljust(layout.size, b"\0"), _dtype(layout), count=1)
        return dict(_values(record.reshape(()), layout))
    if len(raw) % layout.size:
        raise ValueError(f"{len(raw)} bytes are no multiple of the {layout.size} of {struct}")
    return dict(_values(np.frombuffer(raw, _dtype(layout)), layout))


def _struct(shader: Shader, name: str) -> types.Struct:
    code = shader.text
    try:
        module = read_module(code)
        structs = {
            key: node
            for key, node in module.declared.items()
            if isinstance(node, syntax.StructDeclaration)
        }
        if name not in structs:
            raise ValueError(unknown("struct", name, structs))
        return module.struct(structs[name])
    except WgslError as error:
        line = line_of(code, error.offset)
        for part in shader.parts():
            if line <= part.text.count("\n"):
                break
            line -= part.text.count("\n")
        raise ValueError(f"{part.path.name if part.path else 'code'}:{line}: {error}") from None


def _runtime_array(struct: types.Struct) -> types.Array | None:
    last = struct.members[-1].type
    return last if isinstance(last, types.Array) and last.count is None else None


def _runtime_count(struct: types.Struct, fields: Any, path: str) -> int:
    last, tail = struct.members[-1], _runtime_array(struct)
    assert tail is not None
    _check_names(struct, fields, path)
    if not (count := _leading_count(tail.element, fields[last.name])):
        raise ValueError(f"{path}.{last.name} needs a list or an array with at least one element")
    return count


def _with_count(struct: types.Struct, count: int) -> types.Struct:
    *others, last = struct.members
    assert isinstance(last.type, types.Array)
    tail = types.Member(last.name, types.Array(count, last.type.element), last.offset)
    size = types.round_up(struct.alignment, tail.offset + count * last.type.stride)
    return types.Struct(struct.name, (*others, tail), size, struct.alignment)


def _leading_count(stored: types.Stored, value: Any) -> int | None:
    """The length of the axis that `value` has beyond those of one `stored`, if it has one."""
    shape = _extra_shape(stored, value)
    return shape[0] if shape else None


def _extra_shape(stored: types.Stored, value: Any) -> tuple[int, ...]:
    if isinstance(stored, types.Array):
        return _extra_shape(stored.element, value)[:-1]
    if isinstance(stored, types.Struct) and isinstance(value, Mapping):
        given = (member for member in stored.members if member.name in value)
        return max((_extra_shape(m.type, value[m.name]) for m in given), key=len, default=())
    if isinstance(value, list | tuple) and (value or isinstance(stored, types.Struct)):
        inner = _extra_shape(stored, value[0]) if value else ()
        is_whole = isinstance(stored, types.Struct) or np.ndim(value[0]) >= len(_shape(stored))
        return (len(value), *inner) if is_whole else ()
    shape: tuple[int, ...] = np.shape(value)
    return shape[: max(0, len(shape) - len(_shape(stored)))]


def _shape(stored: types.Stored) -> tuple[int, ...]:
    if isinstance(stored, types.Matrix):
        return stored.element.count, stored.count
    return (stored.count,) if isinstance(stored, types.Vector) else ()


def _dtype(stored: types.Stored) -> np.dtype[Any]:
    """An element gets its stride from a record around it, whose one field is `item`."""
    match stored:
        case types.Scalar():
            if stored == types.BOOL:
                raise ValueError("a buffer cannot hold a bool: declare it as u32")
            return np.dtype(stored.dtype)
        case types.Atomic():
            return _dtype(stored.scalar)
        case types.Struct():
            members, size = stored.members, stored.size
            return np.dtype(
                {
                    "names": [member.name for member in members],
                    "formats": [_dtype(member.type) for member in members],
                    "offsets": [member.offset for member in members],
                    "itemsize": size,
                }
            )
    item = {"names": ["item"], "formats": [_dtype(stored.element)], "itemsize": stored.stride}
    return np.dtype((np.dtype(item), (stored.count,)))  # type: ignore[call-overload]


def _numbers(memory: Array, stored: types.Stored) -> Array:
    """A view of a scalar, a vector or a matrix, in the shape that users see."""
    if isinstance(stored, types.Matrix):
        return memory["item"]["item"].swapaxes(-1, -2)
    return memory["item"] if isinstance(stored, types.Vector) else memory


def _values(memory: Array, stored: types.Stored) -> Any:
    if isinstance(stored, types.Struct):
        return {member.name: _values(memory[member.name], member.type) for member in stored.members}
    if isinstance(stored, types.Array):
        return _values(memory["item"], stored.element)
    return _numbers(memory, stored).copy()


def _fill(memory: Array, stored: types.Stored, value: Any, path: str, own_axes: int = 0) -> None:
    """The last `own_axes` of `memory` are arrays that `value` must spell out in full."""
    if isinstance(stored, types.Array):
        _fill(memory["item"], stored.element, value, path, own_axes + 1)
    elif not isinstance(stored, types.Struct):
        target = _numbers(memory, stored)
        target[...] = _checked(value, target, own_axes + len(_shape(stored)), stored, path)
    elif isinstance(value, Sequence) and not isinstance(value, str) and memory.ndim:
        _fill_from_list(memory, stored, value, path)
    else:
        _check_names(stored, value, path)
        for member in stored.members:
            _fill(memory[member.name], member.type, value[member.name], f"{path}.{member.name}")


def _fill_from_list(memory: Array, struct: types.Struct, items: Sequence[Any], path: str) -> None:
    by_item = np.moveaxis(memory, -max(1, len(_extra_shape(struct, items))), 0)
    if len(items) != len(by_item):
        raise ValueError(f"{path} needs {len(by_item)} elements, not {len(items)}")
    for index, item in enumerate(items):
        _fill(by_item[index, ...], struct, item, f"{path}[{index}]")


def _check_names(struct: types.Struct, fields: Any, path: str) -> None:
    names = [member.name for member in struct.members]
    if not isinstance(fields, Mapping):
        raise ValueError(f"{path} needs a mapping with the fields {', '.join(names)}")
    if strangers := [name for name in fields if name not in names]:
        raise ValueError(f"{path}: {unknown('field', strangers[0], names)}")
    if missing := [name for name in names if name not in fields]:
        raise ValueError(f"{path} lacks a value for {', '.join(missing)}")


def _checked(value: Any, target: Array, own_axes: int, stored: types.Stored, path: str) -> Array:
    try:
        given = np.asarray(value)
    except ValueError:
        raise ValueError(f"{path} has rows of different lengths") from None
    shapes = [target.shape[first:] for first in range(target.ndim - own_axes, -1, -1)]
    if given.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise ValueError(f"{path} ({stored}) needs the shape {wanted}, not {given.shape}")
    if given.dtype.kind not in "biuf":
        raise ValueError(f"{path} ({stored}) cannot hold {value!r:.60}")
    with np.errstate(all="ignore"):
        cast = given.astype(target.dtype)
    lost = np.isinf(cast) & np.isfinite(given) if cast.dtype.kind == "f" else cast != given
    if np.any(lost):
        raise ValueError(f"{path} ({stored}) cannot hold {given[lost][0]}")
    return cast
