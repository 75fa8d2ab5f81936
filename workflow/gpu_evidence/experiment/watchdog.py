"""Ends the process, with a message, when an experiment's Python does not return."""

import faulthandler
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..backends.processes import kill_descendants
from .folder import ExperimentFolder

_GRACE_SECONDS = 5


@contextmanager
def watchdog(folder: ExperimentFolder, what: str, seconds: float) -> Iterator[None]:
    # The stream may be redirected by the time that the code hangs.
    watched, errors = threading.get_ident(), sys.stderr

    def give_up() -> None:
        stack = traceback.extract_stack(sys._current_frames()[watched])
        own = [frame for frame in stack if Path(frame.filename) in folder.files]
        place = f"{folder.relative(own[-1].filename)}:{own[-1].lineno}" if own else folder.name
        print(
            f"ERROR: {place}: {what} did not end within {seconds:g} s. Look for a loop that never "
            "ends, or raise the setting `deadline`.",
            file=errors,
            flush=True,
        )
        kill_descendants(os.getpid())
        os._exit(2)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    # Compiled code may keep every other Python thread from running. This timer is not one.
    faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        timer.cancel()
