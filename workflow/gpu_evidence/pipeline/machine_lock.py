"""Keeps a timing job alone on the machine: it takes for itself a lock that other jobs share."""

import getpass
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import ReadWriteLock, Timeout

LOCK_VARIABLE = "GPU_EVIDENCE_LOCK"
_QUIET_SECONDS = 120


@contextmanager
def machine_lock(alone: bool) -> Iterator[None]:
    path = Path(os.environ.get(LOCK_VARIABLE) or _default_path())
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = ReadWriteLock(path)
    acquire = lock.acquire_write if alone else lock.acquire_read
    try:
        acquire(timeout=_QUIET_SECONDS)
    except Timeout:
        print(f"Waiting: timings run alone, and another job holds {path}.", file=sys.stderr)
        acquire()
    try:
        yield
    finally:
        lock.release()


def _default_path() -> Path:
    # Not TMPDIR, which schedulers and shells set per job.
    if os.name == "posix":
        return Path(f"/tmp/gpu-evidence-{os.getuid()}/machine.lock")
    return Path(tempfile.gettempdir(), f"gpu-evidence-{getpass.getuser()}", "machine.lock")
