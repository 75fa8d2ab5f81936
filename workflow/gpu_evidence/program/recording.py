"""`recording.zip`: the program that a page's calls were recorded as."""

import gc
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from .schema import Program

_PROGRAM, _DATA, _READBACKS = "program.json", "data.bin", "readbacks.bin"


class RecordedPage(NamedTuple):
    program: Program
    readbacks: bytes
    """What the page itself read from mapped buffers, one range after the other."""

    @property
    def shaders(self) -> dict[str, str]:
        """Their text, by the names that findings give."""
        return {
            files[0].name: self.program.objects[handle].calls[0].args[0]["code"]
            for handle, files in self.program.shaders.items()
        }


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Python would spend two thirds of its time in searching a million new objects for cycles."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def pack_recording(recorded: RecordedPage) -> bytes:
    members = {
        _PROGRAM: msgspec.json.encode(replace(recorded.program, data=b"")),
        _DATA: recorded.program.data,
        _READBACKS: recorded.readbacks,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # Deflating 100 MB of textures takes longer than recording them did.
            is_heavy = name != _PROGRAM and len(content) > 8 << 20
            method = zipfile.ZIP_STORED if is_heavy else zipfile.ZIP_DEFLATED
            # A bare ZipInfo carries a fixed date.
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return packed.getvalue()


@without_garbage_collection()
def unpack_recording(packed: bytes) -> RecordedPage:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        program = msgspec.json.decode(archive.read(_PROGRAM), type=Program)
        return RecordedPage(replace(program, data=archive.read(_DATA)), archive.read(_READBACKS))
