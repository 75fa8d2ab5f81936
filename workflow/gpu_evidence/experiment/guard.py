"""Refuses an experiment that reads a file of its project which its hash does not cover."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SetupError
from ..paths import LIBRARY
from .folder import ExperimentFolder

_INSTALLED = [Path(path).resolve() for path in (sys.prefix, sys.base_prefix)]
_IMPORTABLE = [Path(path).resolve() for path in sys.path if path]
_WRITING = os.O_WRONLY | os.O_RDWR
_watchers: list[dict[str, bool]] = []
"""For each guard in force, every file opened, and whether it was first opened to be written."""


def _note(event: str, arguments: tuple[object, ...]) -> None:
    if event == "open" and _watchers and isinstance(arguments[0], str | os.PathLike):
        flags = arguments[2] if isinstance(arguments[2], int) else 0
        _watchers[-1].setdefault(os.path.abspath(arguments[0]), bool(flags & _WRITING))  # noqa: PTH100


sys.addaudithook(_note)


@contextmanager
def only_hashed_files(folder: ExperimentFolder) -> Iterator[None]:
    opened: dict[str, bool] = {}
    _watchers.append(opened)
    try:
        yield
    finally:
        _watchers.pop()
    for file in (Path(name) for name, written in opened.items() if not written):
        if _belongs_to_project(folder, file) and file.is_file():
            require_hashed(folder, file)


def require_hashed(folder: ExperimentFolder, file: Path) -> None:
    in_library = file.is_relative_to(LIBRARY) and not file.is_relative_to(LIBRARY / "bundle")
    if file not in folder.files and not in_library:
        name = Path(os.path.relpath(file, folder.path)).as_posix()
        raise SetupError(
            f"{folder.name} reads {file.name}, but an edit to that file would go unnoticed. "
            f'Name it in one plain string, "{name}".'
        )


def _belongs_to_project(folder: ExperimentFolder, file: Path) -> bool:
    """Near the experiments or the working directory; not installed, hidden or the folder's own."""
    source = folder.path.parent
    foreign = _INSTALLED + ([] if file.is_relative_to(source) else _IMPORTABLE)
    if file.parent == folder.path or any(file.is_relative_to(path) for path in foreign):
        return False
    roots = (root for root in (source, Path.cwd(), source.parent) if root != root.parent)
    root = next((root for root in roots if file.is_relative_to(root)), None)
    return root is not None and not any(part[0] == "." for part in file.relative_to(root).parts)
