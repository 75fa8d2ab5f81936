"""The table of a program's objects and bytes, which grows while a plan is compiled."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..api.located import Located
from ..api.resources import Array
from ..errors import SetupError
from ..experiment.places import place_of
from .schema import Block, Call, Creation, Json, ShaderFile


class ObjectTable:
    def __init__(self, root: Path) -> None:
        self.root = root
        """The folder that files are named from in messages."""
        self.objects: dict[str, Creation] = {}
        self.shaders: dict[str, list[ShaderFile]] = {}
        self.data = bytearray()
        self.always_copyable = False
        """Whether every buffer and texture gets the usages for copying."""
        self._handles: dict[object, str] = {}
        self._offsets: dict[bytes, int] = {}

    def handle(
        self, key: object, name: str, make: Callable[[str], list[Call]], *, lasting: bool = True
    ) -> str:
        """The one handle for `key`. The first time, `make(handle)` gives the calls that make it."""
        if key not in self._handles:
            label = getattr(key, "label", "")
            handle = label
            if not label or label.startswith("@") or label in self.objects:
                handle = f"{label or name}#{len(self.objects)}"
            self.objects[handle] = Creation([], lasting)
            with self.blame(key):
                self.objects[handle].calls = make(handle)
            self._handles[key] = handle
        return self._handles[key]

    def descriptor_of(self, handle: str) -> Json:
        """It can still be amended, as when a later step needs one more usage."""
        descriptor: Json = self.objects[handle].calls[0].args[0]
        return descriptor

    def used_by(self, value: Any) -> set[str]:
        """The objects that calls or steps mention, and those that these are made from."""
        found: set[str] = set()
        pending = set(_mentioned(value))
        while pending:
            handle = pending.pop()
            if handle in self.objects and handle not in found:
                found.add(handle)
                pending.update(_mentioned(self.objects[handle].calls))
        return found

    def made_from(self, handles: Iterable[str]) -> set[str]:
        """The objects, and all that hold on to one of them."""
        found = set(handles)
        parts = {handle: set(_mentioned(made.calls)) for handle, made in self.objects.items()}
        while more := {handle for handle in parts.keys() - found if parts[handle] & found}:
            found |= more
        return found

    def block(self, array: Array) -> Block:
        """Equal bytes are stored once."""
        array = np.require(array, requirements="C")
        if array.dtype.hasobject:
            raise TypeError("expected an array of numbers")
        raw = array.tobytes()
        key = hashlib.sha256(raw).digest()
        if key not in self._offsets:
            self._offsets[key] = len(self.data)
            self.data += raw
            self.data += bytes(-len(raw) % 8)
        return Block(self._offsets[key], len(raw), array.dtype.name, list(array.shape))

    def upload(self, array: Array, *, whole_words: bool = False) -> Json:
        """The argument that stands for the array's bytes."""
        if not isinstance(array, np.ndarray):
            raise TypeError(f"expected a NumPy array, not {type(array).__name__}")
        if array.dtype in (np.float64, np.int64):
            raise TypeError(f"WGSL has no {array.dtype}: convert the array with `.astype(...)`")
        block = self.block(array)
        padding = -block.size % 4 if whole_words else 0
        return {"$bytes": [block.offset, block.size + padding]}

    def place(self, part: Located) -> str:
        return place_of(*part.origin, self.root)

    @contextmanager
    def blame(self, part: object) -> Iterator[None]:
        """A mistake is reported at the line that made the part."""
        try:
            yield
        except (TypeError, ValueError, AttributeError) as error:
            if not isinstance(part, Located):
                raise
            raise SetupError(f"{self.place(part)}: {type(part).__name__}: {error}") from None


def expect_a(value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        expected = " or ".join(kind.__name__ for kind in kinds)
        article = "an" if expected[0] in "AEIOU" else "a"
        raise TypeError(f"expected {article} {expected}, not {type(value).__name__}")


def _mentioned(value: Any) -> Iterator[str]:
    if isinstance(value, Call):
        yield value.on
        yield from _mentioned(value.args)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, int | float | str):
                yield from _mentioned(item)
    elif isinstance(value, Mapping):
        if "$object" in value:
            yield value["$object"]
        else:
            yield from _mentioned(list(value.values()))
    elif fields := getattr(value, "__struct_fields__", None):
        yield from _mentioned([getattr(value, name) for name in fields])
