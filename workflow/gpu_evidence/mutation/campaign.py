"""Tries many mutants side by side."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from queue import SimpleQueue

from ..experiment.build import Build
from ..pipeline.settings import Settings
from .mutants import Mutant
from .trials import Original, Outcome, Trial, Workers


class Campaign(ExitStack):
    """Holds `jobs` processes for each backend until it is closed."""

    def __init__(self, backends: Sequence[str], jobs: int) -> None:
        super().__init__()
        self._workers = [self.enter_context(Workers(backends)) for _ in range(jobs)]

    def original(self, built: Build, settings: Settings) -> Original:
        return Original(built, settings, self._workers[0])

    def outcomes(self, original: Original, mutants: Sequence[Mutant]) -> Iterator[Outcome]:
        """In the order in which they become known."""
        idle: SimpleQueue[Workers] = SimpleQueue()
        for workers in self._workers:
            idle.put(workers)

        def outcome(mutant: Mutant) -> Outcome:
            workers = idle.get()
            try:
                return Trial(mutant, original, workers).outcome()
            finally:
                idle.put(workers)

        threads = ThreadPoolExecutor(len(self._workers))
        # After Ctrl-C the threads are not waited for: they end when their processes are stopped.
        self.callback(threads.shutdown, wait=False, cancel_futures=True)
        for future in as_completed([threads.submit(outcome, mutant) for mutant in mutants]):
            yield future.result()
