"""The process that measures, for as long as `supervisor.py` keeps it."""

import importlib
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..errors import SetupError
from .processes import has_ended, kill_descendants
from .spares import CLOSING_SECONDS, wait_for_hang_up
from .table import BACKENDS

if TYPE_CHECKING:
    from .assignment import Announce, Assignment


def main(backend: str, supervisor: str) -> None:
    """`supervisor` is a process id, or empty for a worker that jobs pass on to each other."""
    # Drivers and studies print and read as they like, so the conversation moves out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(kind: str, value: object) -> None:
        sys.stdout.flush()
        pickle.dump((kind, value), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    def announce(case: str) -> None:
        reply("case", case)
        pickle.load(requests)

    busy = threading.Lock()
    if supervisor:
        threading.Thread(target=_end_with, args=[int(supervisor)], daemon=True).start()
    else:
        threading.Thread(target=_end_with_pipe, args=[requests.fileno(), busy], daemon=True).start()
    if not BACKENDS[backend].study:
        # NumPy only holds bytes here, and starting its threads takes a while.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    module = importlib.import_module(f"{__package__}.{BACKENDS[backend].module}")
    with suppress(EOFError, BrokenPipeError):
        while True:
            request, argument = pickle.load(requests)
            if request == "warm_up":
                # Whatever goes wrong here does so again in the measurement, which reports it.
                with suppress(AttributeError, SetupError, OSError):
                    module.warm_up(argument)
                continue
            try:
                if request == "probe":
                    reply("done", module.probe(argument))
                else:
                    with busy:
                        reply("done", _measure(module, argument, announce))
            except (SetupError, OSError) as error:
                reply("error", str(error))
    if hasattr(module, "close"):
        module.close()
    _leave()


def _measure(module: ModuleType, assignment: "Assignment", announce: "Announce") -> Any:
    from ..experiment.loader import forget_experiments
    from ..program.edits import without_times

    played = assignment.program
    if assignment.program and not BACKENDS[assignment.backend].takes_times:
        assignment = replace(assignment, program=without_times(assignment.program))
    forget_experiments()
    if assignment.visited:
        from .replay import replay

        record, arrays = replay(module.measure, assignment, announce)
    else:
        record, arrays = module.measure(assignment, announce)
    record.program = played.digest if played else ""
    record.label = assignment.settings.label
    record.time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return record, arrays


def _end_with(supervisor: int) -> None:
    """By asking, not by a read of the pipe: on Windows that deadlocks the loading of libraries."""
    while not has_ended(supervisor):
        time.sleep(0.2)
    _leave()


def _end_with_pipe(requests: int, busy: threading.Lock) -> None:
    wait_for_hang_up(requests)
    if not busy.locked():
        # The main thread has seen the end of the requests too, and tidies up.
        time.sleep(CLOSING_SECONDS)
    _leave()


def _leave() -> None:
    """Skips the interpreter's shutdown, in which drivers are known to hang or crash."""
    kill_descendants(os.getpid())
    os._exit(1)
