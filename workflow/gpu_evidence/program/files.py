"""A program as the two files that a page loads."""

import zlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from ..deflating import deflate_level
from .schema import Program

PROGRAM, DATA = "program.bin", "data.bin"


def program_files(program: Program) -> dict[str, bytes]:
    """Both are deflated. The JSON also holds the digest, which a page's record carries."""
    document = msgspec.to_builtins(replace(program, data=b"")) | {"digest": program.digest}
    del document["data"]
    return {
        PROGRAM: zlib.compress(msgspec.json.encode(document, order="sorted")),
        DATA: zlib.compress(program.data, deflate_level(len(program.data))),
    }


def read_program(files: Mapping[str, bytes]) -> Program:
    program = msgspec.json.decode(zlib.decompress(files[PROGRAM]), type=Program)
    return replace(program, data=zlib.decompress(files[DATA]))
