"""An author's own descriptor fields: checked against WebGPU's, and laid over ours.

A browser ignores a field that it does not know, so a misspelt one has to be refused here.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..errors import unknown


def overlaid(ours: Any, theirs: Any) -> Any:
    """Dicts merge by key, and lists of dicts by position. None takes a field out."""
    if isinstance(theirs, Mapping):
        base = ours if isinstance(ours, Mapping) else {}
        merged = {**base, **{key: overlaid(base.get(key), item) for key, item in theirs.items()}}
        return {key: item for key, item in merged.items() if item is not None}
    if isinstance(ours, list) and isinstance(theirs, list | tuple) and _holds_dicts(theirs):
        merged_items = [overlaid(*pair) for pair in zip(ours, theirs, strict=False)]
        return merged_items + ours[len(theirs) :] + list(theirs[len(ours) :])
    return theirs


def check_fields(kind: str, value: object) -> None:
    """`kind` is the name of one of WebGPU's dictionaries, without its `GPU`."""
    if isinstance(value, list | tuple):
        for item in value:
            check_fields(kind, item)
    elif isinstance(value, Mapping) and value:
        fields = _fields_of(kind)
        for name, item in value.items():
            if name not in fields:
                raise ValueError(unknown(f"field of GPU{kind}", name, fields))
            if fields[name]:
                check_fields(fields[name], item)


def _holds_dicts(items: list[Any] | tuple[Any, ...]) -> bool:
    return bool(items) and all(isinstance(item, Mapping) for item in items)


@cache
def _fields_of(kind: str) -> dict[str, str]:
    """Each field, with the dictionary that it holds. wgpu generates these from WebGPU's IDL."""
    from wgpu import structs

    fields = {}
    for name, annotation in getattr(structs, kind).__annotations__.items():
        first, *rest = name.split("_")
        inner = re.search(r"(\w+)Struct\b", str(annotation))
        fields[first + "".join(map(str.capitalize, rest))] = inner[1] if inner else ""
    return fields
