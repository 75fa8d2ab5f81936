"""SHA-256 of files, and the `SHA256SUMS` format of `sha256sum`."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import SetupError

SUMS = "SHA256SUMS"
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """One hash of several plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def files_in(folder: Path) -> list[str]:
    """Relative names of everything but folders. Links are listed and never followed."""
    names: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                else:
                    names.append(prefix + entry.name)
    return sorted(names)


def write_sums(folder: Path, sums: Mapping[str, str]) -> None:
    lines = (f"{sums[name]}  {name}\n" for name in sorted(sums))
    (folder / SUMS).write_bytes("".join(lines).encode())


def read_sums(folder: Path) -> dict[str, str]:
    return parse_sums((folder / SUMS).read_text("utf-8", "replace"), folder / SUMS)


def parse_sums(text: str, origin: object) -> dict[str, str]:
    sums: dict[str, str] = {}
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        match = _LINE.fullmatch(line)
        if not match or not is_plain_path(match[2]) or match[2] in sums:
            raise SetupError(f"{origin}:{number}: expected a hash and a new path inside the folder")
        sums[match[2]] = match[1]
    return sums


def is_plain_path(name: str) -> bool:
    """Whether the name stays inside its folder, on every operating system."""
    unsafe = re.search(r"[\\:\x00-\x1f]", name)
    return not unsafe and not {"", ".", ".."} & set(name.split("/"))


def damage(folder: Path, sums: Mapping[str, str]) -> dict[str, str]:
    """For each file that is not as listed: `changed`, `missing` or `extra`."""
    present = set(files_in(folder)) - {SUMS}
    found = dict.fromkeys(present - sums.keys(), "extra")
    for name, expected in sums.items():
        path = folder / name
        if name not in present:
            found[name] = "missing"
        elif path.is_symlink() or not path.is_file() or file_hash(path) != expected:
            found[name] = "changed"
    return dict(sorted(found.items()))
