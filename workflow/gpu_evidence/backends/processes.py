"""Ends what a measurement started. Chrome leaves our process group, so a group kill misses it.

psutil is imported late, because a check starts its workers before anything else.
"""

import os
from contextlib import suppress

MARK = "GPU_EVIDENCE_JOB"


def has_ended(parent: int) -> bool:
    if os.name == "posix":
        return os.getppid() != parent
    import psutil

    return not psutil.pid_exists(parent)


def kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()


def kill_marked(mark: str) -> None:
    """Finds orphans too, by the environment variable that they inherited."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get(MARK) == mark:
                kill_descendants(process.pid)
                process.kill()
