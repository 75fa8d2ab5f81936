"""Stand-ins for the functions that would turn a traced array into plain values.

NumPy hands any other function over to the array itself, but judges call these all the time.
"""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ...experiment.loader import PACKAGE
from .traced import Traced, has_traced, traced

_NUMPYS = {name: getattr(np, name) for name in ("array", "asarray", "ascontiguousarray")}


@contextmanager
def tracing_conversions() -> Iterator[None]:
    """Python's own functions are replaced only for the modules of experiments."""
    modules = [vars(module) for name, module in sys.modules.items() if name.startswith(PACKAGE)]
    added = [(names, name) for names in modules for name in _PYTHONS if name not in names]
    try:
        vars(np).update({name: partial(_converted, name) for name in _NUMPYS})
        for names, name in added:
            names[name] = _PYTHONS[name]
        yield
    finally:
        vars(np).update(_NUMPYS)
        for names, name in added:
            names.pop(name, None)


def _converted(name: str, /, values: Any, dtype: Any = None, **options: Any) -> Any:
    if not has_traced(values):
        return _NUMPYS[name](values, dtype, **options)
    array = traced(values)
    if dtype is not None:
        return array.astype(dtype)
    return array if name == "asarray" and not array.is_number else array.copy()


class _NumberType(type):
    """Serves wherever `float`, `int` or `bool` does: in a call, in `isinstance`, as a dtype."""

    real: type

    def __call__(cls, *given: Any, **options: Any) -> Any:
        if len(given) == 1 and isinstance(given[0], Traced):
            return given[0].astype(cls.real).item()
        return cls.real(*given, **options)

    def __instancecheck__(cls, value: Any) -> bool:
        if isinstance(value, Traced) and value.is_number:
            value = value.value.item()
        return isinstance(value, cls.real)

    def __getattr__(cls, name: str) -> Any:
        return np.dtype(cls.real) if name == "dtype" else getattr(cls.real, name)


def _reduced(name: str, /, *given: Any, **options: Any) -> Any:
    own: Callable[..., Any] = getattr(builtins, name)
    items = given[0] if len(given) == 1 else given
    if "key" in options:
        return own(items, **options)
    if isinstance(items, Traced) and items.ndim == 1 and items.size:
        return getattr(np, name)(items)
    items = list(items)
    if has_traced(items) and all(isinstance(item, Traced | float | int) for item in items):
        return getattr(np, name)(traced(items)).item()
    return own(items, **options)


_PYTHONS: dict[str, Any] = {
    **{
        kind.__name__: _NumberType(kind.__name__, (), {"real": kind}) for kind in (float, int, bool)
    },
    **{name: partial(_reduced, name) for name in ("max", "min", "any", "all")},
}
