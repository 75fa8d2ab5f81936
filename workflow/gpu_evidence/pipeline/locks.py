"""Operating-system file locks, which no crash can leave behind."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def hold_lock(path: Path, activity: str) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting: another gpu-evidence is {activity}.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
