"""`recording.zip`: the program that a page's calls were recorded as."""

import io
import zipfile
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from .files import DATA, PROGRAM
from .schema import Program

_READBACKS = "readbacks.bin"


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


def pack_recording(recorded: RecordedPage) -> bytes:
    members = {
        PROGRAM: msgspec.json.encode(replace(recorded.program, data=b"")),
        DATA: recorded.program.data,
        _READBACKS: recorded.readbacks,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # Deflating 100 MB of textures takes longer than recording them did.
            method = zipfile.ZIP_DEFLATED if len(content) < 8 << 20 else zipfile.ZIP_STORED
            # A bare ZipInfo carries a fixed date.
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return packed.getvalue()


def unpack_recording(packed: bytes) -> RecordedPage:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        program = msgspec.json.decode(archive.read(PROGRAM), type=Program)
        return RecordedPage(replace(program, data=archive.read(DATA)), archive.read(_READBACKS))
