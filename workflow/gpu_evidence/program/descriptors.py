"""Descriptors: an author's own fields are laid over ours, and all are checked against WebGPU's.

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
            dictionary, enum = fields[name]
            if dictionary:
                check_fields(dictionary, item)
            elif enum:
                for each in item if isinstance(item, list | tuple) else [item]:
                    check_enum(enum, each)


def check_enum(enum: str, value: object) -> None:
    """`enum` is the name of one of WebGPU's, without its `GPU`. Only a string is looked at."""
    from wgpu import enums

    known = list(getattr(enums, enum))
    if isinstance(value, str) and value not in known:
        raise ValueError(unknown(f"GPU{enum}", value, known))


def _holds_dicts(items: list[Any] | tuple[Any, ...]) -> bool:
    return bool(items) and all(isinstance(item, Mapping) for item in items)


@cache
def _fields_of(kind: str) -> dict[str, tuple[str, str]]:
    """Each field, with the dictionary or enum that it holds. wgpu has these from WebGPU's IDL."""
    from wgpu import structs

    fields = {}
    for name, annotation in getattr(structs, kind).__annotations__.items():
        first, *rest = name.split("_")
        dictionary = re.search(r"(\w+)Struct\b", str(annotation))
        enum = re.search(r"(\w+)Enum\b", str(annotation))
        held = (dictionary[1] if dictionary else "", enum[1] if enum else "")
        fields[first + "".join(map(str.capitalize, rest))] = held
    return fields
