"""The one-file form of a record, which a page posts or downloads.

`GPUR`, the header's length as a little-endian u32, the JSON header, then each array's bytes.
"""

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from ..errors import SetupError
from .arrays import MOST_ARRAYS, Arrays, array_from, write_arrays
from .documents import parse_json, write_json
from .hashes import file_hash
from .record import Record, Text

MAGIC = b"GPUR"
LARGEST_DOWNLOAD_BYTES = 256 << 20


class _ArrayEntry(Struct):
    name: Text
    dtype: Literal[
        "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
        "float16", "float32", "float64",
    ]  # fmt: skip
    shape: Annotated[list[Annotated[int, Meta(ge=0, le=1 << 32)]], Meta(max_length=16)]


class _Header(Struct):
    record: Record
    arrays: Annotated[list[_ArrayEntry], Meta(max_length=MOST_ARRAYS)]


def parse_download(data: bytes, origin: object) -> tuple[Record, Arrays]:
    if data[:4] != MAGIC:
        raise SetupError(f"{origin}: not a record that a page downloaded")
    if len(data) > LARGEST_DOWNLOAD_BYTES:
        raise SetupError(f"{origin}: over the limit of {LARGEST_DOWNLOAD_BYTES >> 20} MiB")
    start = 8 + int.from_bytes(data[4:8], "little")
    header = parse_json(data[8:start], _Header, origin)
    arrays: Arrays = {}
    for entry in header.arrays:
        end = start + math.prod(entry.shape) * np.dtype(entry.dtype).itemsize
        try:
            arrays[entry.name] = array_from(memoryview(data)[start:end], entry.dtype, entry.shape)
        except ValueError as error:
            raise SetupError(f"{origin}: cut short or damaged: {error}") from None
        start = end
    if start != len(data):
        raise SetupError(f"{origin}: {len(data)} bytes long, but its header says {start}")
    return header.record, arrays


def save_run(folder: Path, record: Record, arrays: Arrays) -> None:
    """The same record in the form that `runs/` keeps."""
    write_arrays(folder / "arrays.npz", arrays)
    record.arrays_sha256 = file_hash(folder / "arrays.npz")
    write_json(folder / "record.json", record)
