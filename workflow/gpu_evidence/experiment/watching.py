"""Notices when a file that an experiment depends on is saved."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from .folder import files_under
from .places import short_name
from .reloading import State, imported_files, state_of

_following: list["Watched"] = []


class Watched:
    """The files in the folder as they are now, and those that get read from elsewhere."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own = state_of(files_under(folder))
        self._elsewhere: State = {}

    def has_changed(self) -> bool:
        elsewhere = dict(self._elsewhere)
        return state_of(files_under(self._folder)) != self._own or state_of(elsewhere) != elsewhere

    @contextmanager
    def following_reads(self) -> Iterator[None]:
        _listen()
        _following.append(self)
        try:
            yield
        finally:
            _following.pop()
            for file in imported_files():
                self.note(file)

    def note(self, file: Path) -> None:
        is_data = file.suffix != ".pyc" and not file.is_relative_to("/proc") and not file.is_dir()
        if is_data and file not in self._elsewhere and short_name(file, self._folder):
            self._elsewhere |= state_of([file])


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and _following and isinstance(arguments[0], str | os.PathLike):
            flags = arguments[2] if isinstance(arguments[2], int) else 0
            if not flags & (os.O_WRONLY | os.O_RDWR):
                _following[-1].note(Path(arguments[0]).absolute())

    sys.addaudithook(hear)
