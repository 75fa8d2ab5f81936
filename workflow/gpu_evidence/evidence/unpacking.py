"""Takes the raw runs out of a stranger's file or folder, under limits, to names of our choosing."""

import gzip
import io
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..errors import SetupError
from .documents import LARGEST_JSON_BYTES
from .download import LARGEST_DOWNLOAD_BYTES, MAGIC, parse_download, save_run
from .hashes import SUMS, file_hash, files_in, is_litter, is_plain_path, parse_sums
from .layout import ARRAYS, FAILED_ARRAYS, FAILED_RECORD, OWN_REFERENCE, RECORD, RECORDING, SUMMARY

LARGEST_UNPACKED_BYTES = 512 << 20
MOST_MEMBERS = 20_000
DEEPEST_PATH = 16

_CHUNK = 1 << 20
_OF_A_RUN = (RECORD, ARRAYS, SUMMARY, OWN_REFERENCE, FAILED_RECORD, FAILED_ARRAYS, RECORDING)
_TAR_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}

Member = tuple[str, int, Callable[[], IO[bytes] | None]]
"""Name, size and opener."""


def unpack_runs(path: Path, scratch: Path) -> list[Path]:
    """Folders under `scratch`, each with a `record.json` and an `arrays.npz`.

    The arrays of any references are left in other folders there.
    """
    if path.is_dir():
        return _extract(_folder_members(path), path, scratch)
    if not path.is_file():
        raise SetupError(f"{path} is not a file or a folder")
    if path.stat().st_size > LARGEST_DOWNLOAD_BYTES:
        raise SetupError(f"{path}: over the limit of {LARGEST_DOWNLOAD_BYTES >> 20} MiB")
    with path.open("rb") as file:
        start = file.read(len(MAGIC))
    if start == MAGIC:
        (scratch / "0").mkdir()
        save_run(scratch / "0", *parse_download(path.read_bytes(), path))
        return [scratch / "0"]
    with _unreadable(path):
        members = _zip_members(path) if start[:2] == b"PK" else _tar_members(path, start[:2])
        return _extract(members, path, scratch)


def _extract(members: Iterator[Member], origin: Path, scratch: Path) -> list[Path]:
    folders: dict[str, Path] = {}
    total = 0
    for count, (listed, size, opener) in enumerate(members):
        name = listed.replace("\\", "/").removeprefix("./").removesuffix("/")
        total += size
        if (
            count >= MOST_MEMBERS
            or total > LARGEST_UNPACKED_BYTES
            or name.count("/") > DEEPEST_PATH
        ):
            raise SetupError(
                f"{origin}: over the limits of {MOST_MEMBERS} files, {DEEPEST_PATH} levels of "
                f"folders and {LARGEST_UNPACKED_BYTES >> 20} MiB unpacked"
            )
        if name not in ("", ".") and not is_plain_path(name):
            raise SetupError(f"{origin}: the path {listed!r} leaves its folder")
        parent, _, file = name.rpartition("/")
        if file in (*_OF_A_RUN, SUMS) and not any(map(is_litter, name.split("/"))):
            if not file.endswith(".npz") and size > LARGEST_JSON_BYTES:
                raise SetupError(f"{origin}: {name} is over {LARGEST_JSON_BYTES >> 20} MiB")
            if not (source := opener()):
                raise SetupError(f"{origin}: {name} is not a plain file")
            folder = folders.setdefault(parent, scratch / str(len(folders)))
            folder.mkdir(exist_ok=True)
            with source, (folder / file).open("wb") as target:
                shutil.copyfileobj(source, target, _CHUNK)
    runs = {name: folder for name, folder in folders.items() if (folder / "record.json").exists()}
    if not runs:
        raise SetupError(f"{origin} holds no run: no record.json was found")
    _check_hashes(origin, folders, runs)
    return list(runs.values())


def _check_hashes(origin: Path, folders: dict[str, Path], runs: dict[str, Path]) -> None:
    sums = {
        f"{name}/{listed}".lstrip("/"): sha
        for name, folder in folders.items()
        if (folder / SUMS).exists()
        for listed, sha in parse_sums((folder / SUMS).read_text("utf-8", "replace"), origin).items()
    }
    for name, folder in runs.items():
        for file in sorted({RECORD, ARRAYS, *files_in(folder)} - {SUMS}):
            listed = f"{name}/{file}".lstrip("/")
            if not (folder / file).exists():
                raise SetupError(f"{origin}: {listed} is missing")
            if sums and sums.get(listed) != file_hash(folder / file):
                raise SetupError(f"{origin}: {listed} does not match {SUMS}")


def _folder_members(folder: Path) -> Iterator[Member]:
    def opener(file: Path) -> IO[bytes] | None:
        return file.open("rb") if stat.S_ISREG(file.lstat().st_mode) else None

    for name in files_in(folder):
        yield name, (folder / name).lstat().st_size, partial(opener, folder / name)


def _zip_members(path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            # The other methods unpack in steps of no bounded size.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SetupError(f"{path}: only stored and deflated zip files are read")
            yield entry.filename, entry.file_size, partial(archive.open, entry)


def _tar_members(path: Path, start: bytes) -> Iterator[Member]:
    with (
        _TAR_OPENERS.get(start, open)(path, "rb") as stream,
        tarfile.open(fileobj=_Metered(stream), mode="r:") as archive,
    ):
        for entry in archive:
            opener = partial(archive.extractfile, entry) if entry.isreg() else lambda: None
            yield entry.name, max(entry.size, 0), opener


class _Metered(io.BufferedReader):
    """tarfile reads an extended header whole, whatever size it claims."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _CHUNK or self.tell() > 2 * LARGEST_UNPACKED_BYTES:
            raise tarfile.ReadError("a header is too large")
        return super().read(size)


@contextmanager
def _unreadable(path: Path) -> Iterator[None]:
    broken = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error)
    try:
        yield
    except (*broken, EOFError, ValueError, RuntimeError) as error:
        kinds = "a downloaded record, or a zip, tar, tar.gz or tar.xz archive"
        raise SetupError(f"{path} cannot be read as {kinds} ({error})") from None
