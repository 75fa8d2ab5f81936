"""A program as the two files that a page loads."""

import zlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from .schema import Program

PROGRAM, DATA = "program.json", "data.bin"


def program_files(program: Program) -> dict[str, bytes]:
    """The JSON also holds the digest, which a page's record carries."""
    document = msgspec.to_builtins(replace(program, data=b"")) | {"digest": program.digest}
    del document["data"]
    return {
        PROGRAM: msgspec.json.encode(document, order="sorted"),
        DATA: zlib.compress(program.data),
    }


def read_program(files: Mapping[str, bytes]) -> Program:
    program = msgspec.json.decode(files[PROGRAM], type=Program)
    return replace(program, data=zlib.decompress(files[DATA]))
