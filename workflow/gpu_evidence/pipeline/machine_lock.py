"""Keeps a timing alone on the machine: it takes for itself a lock that other work shares."""

import getpass
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, ReadWriteLock, Timeout

LOCK_VARIABLE = "GPU_EVIDENCE_LOCK"
_POLL_SECONDS = 0.02
_QUIET_SECONDS = 120

TakeTurn = Callable[[bool], None]


@contextmanager
def machine_lock(alone: bool) -> Iterator[TakeTurn]:
    """Yields `take_turn(alone)`, which lets a waiting timing go first, and then goes on."""
    path = Path(os.environ.get(LOCK_VARIABLE) or _default_path())
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = ReadWriteLock(path)
    # All pass this first, and a timing keeps it. Else others could slip past while that waits.
    gate = FileLock(f"{path}.gate", mode=0o666, poll_interval=_POLL_SECONDS)

    def enter(alone: bool) -> None:
        _wait_for(gate.acquire, path)
        _wait_for(lock.acquire_write if alone else lock.acquire_read, path)
        if not alone:
            gate.release()

    def leave() -> None:
        lock.release(force=True)
        gate.release(force=True)

    def take_turn(alone_next: bool) -> None:
        if not (gate.is_locked and alone_next):
            leave()
            enter(alone_next)

    try:
        enter(alone)
        yield take_turn
    finally:
        leave()


def _wait_for(acquire: Callable[..., object], path: Path) -> None:
    try:
        acquire(timeout=_QUIET_SECONDS)
    except Timeout:
        print(f"Waiting: timings run alone, and another job holds {path}.", file=sys.stderr)
        acquire()


def _default_path() -> Path:
    # Not TMPDIR, which schedulers and shells set per job.
    if os.name == "posix":
        return Path(f"/tmp/gpu-evidence-{os.getuid()}/machine.lock")
    return Path(tempfile.gettempdir(), f"gpu-evidence-{getpass.getuser()}", "machine.lock")
