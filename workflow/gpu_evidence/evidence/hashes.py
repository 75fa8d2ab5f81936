"""SHA-256 of files, and the `SHA256SUMS` format of `sha256sum`."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import SetupError

SUMS = "SHA256SUMS"
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")
_LITTER = (".ds_store", "thumbs.db", "desktop.ini", "__macosx", "lost+found")
_MERGE_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")

HOSTING_FILES = ("CNAME", ".nojekyll", ".gitattributes", ".gitignore")
"""At the top of an evidence folder these are kept, and not hashed."""
INNER_WORKSPACE = ".publishing"
"""Where the next state is made, in an evidence folder that cannot be renamed."""


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """One hash of several plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def is_litter(name: str) -> bool:
    """Whether a file manager leaves files of this name behind."""
    return name.lower() in _LITTER or name.startswith("._")


def files_in(folder: Path) -> list[str]:
    """Relative names of everything but folders and litter. Links are listed and never followed."""
    names: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if is_litter(entry.name) or entry.name == INNER_WORKSPACE:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                else:
                    names.append(prefix + entry.name)
    return sorted(names)


def write_sums(folder: Path, sums: Mapping[str, str]) -> None:
    lines = (f"{sums[name]}  {name}\n" for name in sorted(sums))
    (folder / SUMS).write_bytes("".join(lines).encode())


def read_sums(folder: Path, *, merging: bool = False) -> dict[str, str]:
    """With `merging`, a list that git left in conflict is read as both of its sides."""
    text = (folder / SUMS).read_text("utf-8", "replace")
    lines = text.splitlines()
    if not any(line.startswith(_MERGE_MARKERS) for line in lines):
        return parse_sums(text, folder / SUMS)
    if not merging:
        raise SetupError(f"{folder / SUMS} is in the middle of a merge: `gpu-evidence run` ends it")
    sums: dict[str, str] = {}
    for line in (line for line in lines if not line.startswith(_MERGE_MARKERS)):
        ((name, sha256),) = parse_sums(line, folder / SUMS).items()
        if name not in sums or _holds(folder / name, sha256):
            sums[name] = sha256
    return sums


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
    present = set(files_in(folder)) - {SUMS, *HOSTING_FILES}
    found = dict.fromkeys(present - sums.keys(), "extra")
    for name, expected in sums.items():
        if name not in present and not (is_litter(Path(name).name) and (folder / name).exists()):
            found[name] = "missing"
        elif not _holds(folder / name, expected):
            found[name] = "changed"
    return dict(sorted(found.items()))


def _holds(path: Path, sha256: str) -> bool:
    return not path.is_symlink() and path.is_file() and file_hash(path) == sha256
