"""How a message names the author's files, briefly and without an absolute path, and quotes them."""

import os
import sysconfig
from functools import cache
from pathlib import Path

from ..paths import BUNDLED_EXPERIMENTS, LIBRARY

_NOT_THE_AUTHORS = (LIBRARY, *{Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")})
_LONGEST_QUOTE = 200


@cache
def short_name(file: str | Path, root: Path) -> str:
    """The path from `root`, or else the bare name. Empty for a file of a library."""
    path = Path(os.path.normpath(file))
    in_a_library = any(path.is_relative_to(folder) for folder in _NOT_THE_AUTHORS)
    if path.name.startswith("<frozen") or (
        in_a_library and not path.is_relative_to(BUNDLED_EXPERIMENTS)
    ):
        return ""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name


def place_of(file: str, line: int | None, root: Path) -> str:
    name = short_name(file, root)
    return f"{name}:{line}" if name else ""


def quoted_line(file: bytes, number: int) -> str:
    """Empty if there is no such line."""
    lines = file.decode("utf-8-sig", "replace").split("\n")
    return lines[number - 1].strip()[:_LONGEST_QUOTE] if 0 < number <= len(lines) else ""
