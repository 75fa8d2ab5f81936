"""Workers that stay warm from one check to the next."""

import atexit
import os
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..errors import SetupError
from .supervisor import Worker

if TYPE_CHECKING:
    from ..evidence.arrays import Arrays
    from ..evidence.record import Record
    from ..pipeline.settings import Settings
    from .assignment import Assignment

_workers: dict[str, Worker] = {}
_one_caller = threading.Lock()


def warm_up(backends: Iterable[str], settings: "Settings") -> None:
    """Starts their workers, which get ready while the caller compiles."""
    with _one_caller:
        for backend in backends:
            _worker_for(backend).warm_up(settings)


def _worker_for(backend: str) -> Worker:
    if backend not in _workers:
        _workers[backend] = Worker(backend)
    return _workers[backend]


def measure_all(assignments: Sequence["Assignment"]) -> list[tuple["Record", "Arrays"]]:
    """Side by side, one on each backend."""
    results: dict[str, tuple[Record, Arrays] | Exception] = {}

    def measure(worker: Worker, assignment: "Assignment") -> None:
        try:
            results[assignment.backend] = worker.measure(assignment)
        except Exception as error:
            results[assignment.backend] = error

    with _one_caller:
        threads = [
            threading.Thread(target=measure, args=[_worker_for(job.backend), job], daemon=True)
            for job in assignments
        ]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException:
            abandon_work()
            _workers.clear()
            raise
    measured = []
    for job in assignments:
        result = results[job.backend]
        if isinstance(result, SetupError):
            raise type(result)(f"on {job.backend}: {result}") from None
        if isinstance(result, Exception):
            raise result
        measured.append(result)
    return measured


def abandon_work() -> None:
    """Ends whatever the workers are doing. Each starts again when it is next needed."""
    for worker in list(_workers.values()):
        worker.abandon()


@atexit.register
def _stop_workers() -> None:
    for worker in _workers.values():
        worker.stop()


if hasattr(os, "register_at_fork"):
    # A forked child must not talk over its parent's pipes.
    os.register_at_fork(after_in_child=_workers.clear)
