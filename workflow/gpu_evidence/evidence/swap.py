"""Puts a new folder in the place of an old one, so that a reader sees either whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from ..pipeline.locks import hold_lock
from .hashes import HOSTING_FILES, INNER_WORKSPACE, SUMS
from .layout import REPORT, REPORT_PAGES, SOURCES

_CURRENT_FOLDER, _EXCHANGE = -100, 2
_ENTRIES = ("pages", "reference", "runs", SOURCES, REPORT_PAGES, REPORT, SUMS)


@contextmanager
def workspace(evidence: Path) -> Iterator[Path]:
    """Locks the evidence and yields an empty folder on the same file system."""
    if _is_fixed(evidence):
        scratch = evidence / INNER_WORKSPACE / "work"
        lock = scratch.with_name("lock")
    else:
        scratch = evidence.with_name(f".{evidence.name}.work")
        lock = evidence.with_name(f".{evidence.name}.lock")
    with hold_lock(lock, f"publishing to {evidence}"):
        _finish_swap(scratch, evidence)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            _finish_swap(scratch, evidence)
            shutil.rmtree(scratch, ignore_errors=True)


def swap_in(new: Path, evidence: Path) -> None:
    if new.is_relative_to(evidence):
        for name in _ENTRIES:
            if not (new / name).exists():
                (new / name).mkdir()
        new.rename(new.with_name("ready"))
        _finish_swap(new.parent, evidence)
        return
    for name in HOSTING_FILES:
        if (evidence / name).is_file():
            shutil.copyfile(evidence / name, new / name)
    if not evidence.exists():
        new.rename(evidence)
    elif not _exchange(new, evidence):
        evidence.rename(new.with_name("old"))
        new.rename(evidence)


def is_half_swapped(evidence: Path) -> bool:
    return (evidence / INNER_WORKSPACE / "work" / "ready").is_dir()


def _is_fixed(evidence: Path) -> bool:
    """Whether the folder cannot be renamed: a mount, or the only place that we may write to."""
    if not evidence.is_dir():
        return False
    if os.path.ismount(evidence) or not os.access(evidence.parent, os.W_OK):
        return True
    # Only the system's table shows a folder that is mounted from the same file system.
    mounts = (partition.mountpoint for partition in psutil.disk_partitions(all=True))
    return str(evidence) in mounts or (evidence / INNER_WORKSPACE).is_dir()


def _finish_swap(scratch: Path, evidence: Path) -> None:
    """Completes or undoes a swap of several steps, which a kill may have cut short."""
    if (scratch / "old").is_dir() and not evidence.exists():
        (scratch / "old").rename(evidence)
    if not (scratch / "ready").is_dir():
        return
    for name in _ENTRIES:
        if (new := scratch / "ready" / name).exists():
            if (evidence / name).is_dir():
                (evidence / name).rename(scratch / f"old-{name}")
            new.replace(evidence / name)
    (scratch / "ready").rename(scratch / "done")


def _exchange(first: Path, second: Path) -> bool:
    """One atomic step where the system has it; Windows and NFS do not."""
    a, b = os.fsencode(first), os.fsencode(second)
    libc = None if sys.platform == "win32" else ctypes.CDLL(None)
    if rename := getattr(libc, "renameat2", None):
        return not rename(_CURRENT_FOLDER, a, _CURRENT_FOLDER, b, _EXCHANGE)
    if rename := getattr(libc, "renamex_np", None):
        return not rename(a, b, _EXCHANGE)
    return False
