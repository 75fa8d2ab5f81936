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
_TRY_SECONDS = 0.125
_QUIET_TRIES = round(120 / _TRY_SECONDS)


@contextmanager
def machine_lock(alone: bool) -> Iterator[Callable[[bool], None]]:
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
    for tries in count():
        with suppress(Timeout):
            acquire(timeout=_TRY_SECONDS)
            return
        if tries == _QUIET_TRIES:
            waiting = f"Waiting: timings run alone, and another job holds {lock.lock_file}."
            print(waiting, file=sys.stderr)


def _default_path() -> Path:
    # Not TMPDIR, which schedulers and shells set per job.
    if os.name == "posix":
        return Path(f"/tmp/gpu-evidence-{os.getuid()}/machine.lock")
    return Path(tempfile.gettempdir(), f"gpu-evidence-{getpass.getuser()}", "machine.lock")
