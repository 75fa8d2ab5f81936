"""Keeps what a judge does with made-up readbacks from the user's files, screen and time."""

import ctypes
import io
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from typing import Any

from .steering import Exhausted

_CHANGES = frozenset((
    "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink", "os.system",
    "subprocess.Popen", "socket.connect", "sqlite3.connect",
))  # fmt: skip
_threads: set[int] = set()


@contextmanager
def contained(seconds: float) -> Iterator[None]:
    """Raises `PermissionError` at a write, and `Exhausted` once the time is up."""
    _listen()
    thread = threading.get_ident()
    # Unlike a signal, this reaches any thread, on any system.
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(
        seconds, interrupt, [ctypes.c_ulong(thread), ctypes.py_object(Exhausted)]
    )
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        try:
            _threads.add(thread)
            timer.start()
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            timer.cancel()
            _threads.remove(thread)
            timer.join()


@cache
def _listen() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _threads and threading.get_ident() in _threads:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in _CHANGES:
            raise PermissionError("these readbacks are made up, so nothing may be saved")
