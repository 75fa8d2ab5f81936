"""Ends what a measurement started. Chrome leaves our process group, so a group kill misses it."""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil

MARK = "GPU_EVIDENCE_JOB"


def kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        _kill(psutil.Process(pid).children(recursive=True))


def kill_marked(mark: str) -> None:
    """Finds orphans too, by the environment variable that they inherited."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get(MARK) == mark:
                _kill([*process.children(recursive=True), process])


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
