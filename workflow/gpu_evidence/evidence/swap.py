"""Puts a new folder in the place of an old one, so that a reader sees either whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..pipeline.locks import hold_lock

_CURRENT_FOLDER, _EXCHANGE = -100, 2


@contextmanager
def workspace(evidence: Path) -> Iterator[Path]:
    """Locks the evidence and yields an empty folder beside it, on the same file system."""
    scratch = evidence.with_name(f".{evidence.name}.work")
    with hold_lock(evidence.with_name(f".{evidence.name}.lock"), f"publishing to {evidence}"):
        # Without an exchange there is one moment at which a kill leaves only this.
        if (scratch / "old").is_dir() and not evidence.exists():
            (scratch / "old").rename(evidence)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            if evidence.exists() or not (scratch / "old").exists():
                shutil.rmtree(scratch, ignore_errors=True)


def swap_in(new: Path, evidence: Path) -> None:
    if not evidence.exists():
        new.rename(evidence)
    elif not _exchange(new, evidence):
        evidence.rename(new.with_name("old"))
        new.rename(evidence)


def _exchange(first: Path, second: Path) -> bool:
    """One atomic step where the system has it; Windows and NFS do not."""
    a, b = os.fsencode(first), os.fsencode(second)
    libc = None if sys.platform == "win32" else ctypes.CDLL(None)
    if rename := getattr(libc, "renameat2", None):
        return not rename(_CURRENT_FOLDER, a, _CURRENT_FOLDER, b, _EXCHANGE)
    if rename := getattr(libc, "renamex_np", None):
        return not rename(a, b, _EXCHANGE)
    return False
