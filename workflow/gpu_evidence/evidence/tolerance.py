"""Equality of summaries to rounding error, since the last bits of floats differ between CPUs."""

import math
from collections.abc import Iterator
from typing import Any

_RELATIVE, _ABSOLUTE = 1e-9, 1e-13


def disagreements(stored: Any, found: Any, path: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(found, dict):
        for key in sorted({*stored, *found}):
            yield from disagreements(stored.get(key), found.get(key), f"{path}/{key}")
    elif isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        for index, pair in enumerate(zip(stored, found, strict=True)):
            yield from disagreements(*pair, f"{path}/{index}")
    elif stored != found and not _rounding_apart(stored, found):
        yield f"{path} is stored as {stored!r:.200}, but judged as {found!r:.200}"


def _rounding_apart(a: Any, b: Any) -> bool:
    floats = isinstance(a, float) and isinstance(b, float)
    return floats and math.isclose(a, b, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
