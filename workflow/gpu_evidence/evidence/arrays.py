"""`arrays.npz`: plain numbers, the same bytes for the same values, safe to take from strangers."""

import io
import math
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..deflating import deflate_level
from ..errors import SetupError

LARGEST_UNPACKED_BYTES = 512 << 20
MOST_ARRAYS = 20_000
NUMERIC_KINDS = "biufc"

Arrays = dict[str, NDArray[Any]]


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    _check_size(len(arrays), sum(array.nbytes + 128 for array in arrays.values()), path.name)
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(arrays):
            member = io.BytesIO()
            array = np.require(arrays[name], requirements=_memory_order(arrays[name]))
            np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)
            # A bare ZipInfo carries a fixed date.
            entry, level = zipfile.ZipInfo(f"{name}.npy"), deflate_level(array.nbytes)
            archive.writestr(entry, member.getbuffer(), zipfile.ZIP_DEFLATED, level)


def read_arrays(path: Path) -> Arrays:
    """Read-only arrays. Sizes are checked before anything is unpacked."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            _check_size(len(entries), sum(entry.file_size for entry in entries), path)
            return {e.filename.removesuffix(".npy"): _read_member(archive, e) for e in entries}
    except (SetupError, FileNotFoundError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have their own
        raise SetupError(f"{path}: not a readable array file ({error})") from None


def array_from(data: bytes | memoryview, dtype: Any, shape: Sequence[int]) -> NDArray[Any]:
    kind = np.dtype(dtype)
    if kind.kind not in NUMERIC_KINDS:
        raise ValueError(f"an array holds {kind}, not numbers")
    if min(shape, default=0) < 0 or math.prod(shape) * kind.itemsize != len(data):
        raise ValueError(f"{len(data)} bytes do not make an array of shape {tuple(shape)}")
    return np.frombuffer(data, kind).reshape(shape)


def _memory_order(array: NDArray[Any]) -> Literal["C", "F"]:
    """By columns, an 8-bit image has its channels apart, and deflates up to 18 times smaller."""
    return "F" if array.dtype == np.uint8 and array.ndim == 3 else "C"


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> NDArray[Any]:
    # Only deflate unpacks in bounded steps.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unsupported compression")
    with archive.open(entry) as member:
        np.lib.format.read_magic(member)
        shape, by_columns, dtype = np.lib.format.read_array_header_1_0(member)
        data = member.read(entry.file_size)
    if by_columns:
        data = array_from(data, dtype, shape[::-1]).T.tobytes()
    return array_from(data, dtype, shape)


def _check_size(count: int, size: int, origin: object) -> None:
    if count > MOST_ARRAYS or size > LARGEST_UNPACKED_BYTES:
        raise SetupError(
            f"{origin}: {count} arrays of {size >> 20} MiB in all; the limits are {MOST_ARRAYS} "
            f"and {LARGEST_UNPACKED_BYTES >> 20} MiB"
        )
