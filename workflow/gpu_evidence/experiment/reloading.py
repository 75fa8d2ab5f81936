"""Lets one process check an experiment again and again, while its files are being edited."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .loader import forget_experiments
from .places import short_name

State = dict[Path, tuple[int, int] | None]

_imported: dict[str, Path] = {}
"""The author's modules, such as a package of their own, that an experiment was first to import."""
_as_imported: State = {}


@contextmanager
def fresh_imports() -> Iterator[None]:
    forget_experiments()
    if state_of(_as_imported) != _as_imported:
        for name in _imported:
            sys.modules.pop(name, None)
        _imported.clear()
        _as_imported.clear()
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - before:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if file.endswith(".py") and short_name(file, Path()):
                _imported[name] = Path(file)
        _as_imported.update(state_of(_imported.values()))


def imported_files() -> list[Path]:
    return list(_imported.values())


def state_of(files: Iterable[Path]) -> State:
    """Enough to tell that a file was saved, made or deleted."""
    state: State = {}
    for file in files:
        try:
            status = file.stat()
            state[file] = status.st_mtime_ns, status.st_size
        except OSError:
            state[file] = None
    return state
