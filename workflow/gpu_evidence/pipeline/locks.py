"""Operating-system file locks, which no crash can leave behind."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..paths import BUILD

_turn = ExitStack()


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


def take_turn() -> None:
    """Snakemake empties an output when its job starts, so runs in one folder must not overlap."""
    _turn.enter_context(hold_lock(BUILD / "lock", "running in this folder"))


def end_turn() -> None:
    _turn.close()
