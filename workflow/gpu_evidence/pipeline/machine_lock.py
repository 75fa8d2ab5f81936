"""Keeps a timing alone on the machine: it takes for itself a lock that other work shares."""

import getpass
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import ReadWriteLock, Timeout

LOCK_VARIABLE = "GPU_EVIDENCE_LOCK"
# SQLite looks every 25 ms at first, and later so seldom that the machine would idle in between.
# Shorter tries would cost CPU time in the middle of the timing that they wait for.
_SHARED_TRY_SECONDS = 0.125
# A timing holds newcomers back only during a try. Ctrl-C takes effect only between tries.
_ALONE_TRY_SECONDS = 5
_QUIET_SECONDS = 120

TakeTurn = Callable[[bool], None]


@contextmanager
def machine_lock(alone: bool) -> Iterator[TakeTurn]:
    """Yields `take_turn(alone)`, which lets a waiting timing go first, and then goes on."""
    path = Path(os.environ.get(LOCK_VARIABLE) or _default_path())
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = ReadWriteLock(path)

    def take_turn(alone_next: bool) -> None:
        nonlocal alone
        if not (alone and alone_next):
            lock.release()
            alone = alone_next
            _acquire(lock, alone)

    _acquire(lock, alone)
    try:
        yield take_turn
    finally:
        lock.release(force=True)


def _acquire(lock: ReadWriteLock, alone: bool) -> None:
    acquire = lock.acquire_write if alone else lock.acquire_read
    seconds = _ALONE_TRY_SECONDS if alone else _SHARED_TRY_SECONDS
    for tries in count(1):
        with suppress(Timeout):
            acquire(timeout=seconds)
            return
        if tries == _QUIET_SECONDS // seconds:
            waiting = f"Waiting: timings run alone, and another job holds {lock.lock_file}."
            print(waiting, file=sys.stderr)


def _default_path() -> Path:
    # Not TMPDIR, which schedulers and shells set per job.
    if os.name == "posix":
        return Path(f"/tmp/gpu-evidence-{os.getuid()}/machine.lock")
    return Path(tempfile.gettempdir(), f"gpu-evidence-{getpass.getuser()}", "machine.lock")
