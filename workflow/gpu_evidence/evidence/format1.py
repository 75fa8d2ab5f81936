"""Format 1 named a run by a hash of all its experiment's files. This is that hash.

It has to find the very files that it found then, so it keeps that release's patterns.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ..experiment.folder import PRESENTATION, ExperimentFolder, content_hash, files_under
from .hashes import digest

_TEXT = (".py", ".wgsl", ".md", ".js", ".mjs", ".json", ".csv", ".html", ".css", ".cu", ".txt")
_IMPORT = re.compile(
    rb"^[ \t]*from[ \t]+(\.+)([\w.]*)[ \t]+import[ \t]*(\([^)]*|(?:.*\\\n)*.*)", re.MULTILINE
)
_PATH = re.compile(rb"""["']((?:\.\./)+[^."'\n][^"'\n]*)["']""")


def format1_hashes(folder: ExperimentFolder) -> set[str]:
    """The hash of the files as they are, and as they were before git rewrote their line ends."""
    return _hashes(folder, folder.sources)


@cache
def _hashes(folder: ExperimentFolder, state: str) -> set[str]:
    files = set(files_under(folder.path)) - {folder.path / name for name in PRESENTATION}
    pending = list(files)
    while pending:
        new = set(_named_by(pending.pop(), folder.path)) - files
        files |= new
        pending += new
    return {
        digest(sorted((folder.relative(file), hash_of(file)) for file in files))
        for hash_of in (_hash_by_suffix, content_hash)
    }


def _hash_by_suffix(file: Path) -> str:
    data = file.read_bytes()
    if file.suffix in _TEXT:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()


def _named_by(file: Path, home: Path) -> Iterator[Path]:
    if file.suffix != ".py":
        return
    text = file.read_bytes().replace(b"\r\n", b"\n")
    for dots, module, names in _IMPORT.findall(text):
        base = file.parents[min(len(dots), len(file.parents)) - 1]
        modules = []
        for part in filter(None, module.decode().split(".")):
            base /= part
            modules.append(base)
        modules += [base / name.decode() for name in re.findall(rb"\w+", names)]
        candidates = (Path(f"{m}{end}") for m in modules for end in (".py", "/__init__.py"))
        yield from filter(Path.is_file, candidates)
    for name in _PATH.findall(text):
        for base in (home, file.parent):
            path = Path(os.path.normpath(base / name.decode(errors="replace")))
            yield from [path] if path.is_file() else files_under(path)
