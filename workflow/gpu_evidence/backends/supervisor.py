"""Keeps a measuring process, and a deadline on it from outside.

An endless shader stops a page's timers, and wgpu aborts its process on some errors.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, Any, Self

from ..errors import SetupError
from ..paths import LIBRARY
from ..redaction import without_paths
from . import spares
from .deadline import Deadline
from .forking import UNKNOWN_END, Forked, fork
from .processes import MARK, kill_descendants, kill_marked

if TYPE_CHECKING:
    from ..evidence.arrays import Arrays
    from ..evidence.record import Record
    from ..pipeline.settings import Settings
    from .assignment import Announce, Assignment, Probed

_LAST_LINES = 40
_LONGEST_OBSTACLE = 2000
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from gpu_evidence.backends.worker import main; del sys.path[0]; main(*sys.argv[2:])"
)


class WorkerLost(SetupError):
    """The measuring process met its deadline or crashed. The next request starts a new one."""


class Worker:
    """One backend's process. It starts at once, so that its imports overlap with the caller's."""

    def __init__(
        self,
        backend: str,
        log: IO[bytes] | None = None,
        *,
        fork: bool = False,
        shared: bool = False,
    ) -> None:
        """What the process prints goes to `log`.

        With `fork` it keeps the caller's imports. That needs a caller that has opened no device.
        If it is also `shared`, it may be an earlier job's, and is left to a later one.
        """
        self._backend, self._log, self._fork = backend, log, fork
        self.is_shared = fork and shared and spares.is_sharing()
        self._start(spares.take() if self.is_shared else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        process = self._process
        if self.is_shared and not failure and isinstance(process, Forked):
            pipes = [pipe.fileno() for pipe in (process.stdin, process.stdout, process.stderr)]
            spares.leave(spares.Spare(process.pid, self._mark, pipes))
        else:
            self.stop()

    def warm_up(self, settings: "Settings") -> None:
        """Lets it look for adapters now, without waiting for that."""
        with suppress(OSError):
            self._send("warm_up", settings)

    def measure(
        self, assignment: "Assignment", before_case: "Announce | None" = None
    ) -> tuple["Record", "Arrays"]:
        """A replay that hangs or aborts is named as such, so that the browser's run stands.

        Each case waits for `before_case`, and that wait does not count towards the deadline.
        """
        try:
            measured: tuple[Record, Arrays] = self._ask(
                "measure", assignment, assignment.settings, before_case
            )
        except SetupError as error:
            if self._is_untried_spare:
                # Its browser may have died while it waited, which is no fault of this program.
                if self._log:
                    self._log.write(f"An earlier job's browser is replaced: {error}\n".encode())
                self.stop()
                return self.measure(assignment, before_case)
            visited = assignment.visited
            is_lost = isinstance(error, WorkerLost) and not self._abandoned
            if not is_lost or not visited or visited.obstacle:
                raise
            obstacle = without_paths(" ".join(str(error).split()))[:_LONGEST_OBSTACLE]
            return self.measure(replace(assignment, visited=replace(visited, obstacle=obstacle)))
        return measured

    def probe(self, settings: "Settings") -> list["Probed"]:
        probed: list[Probed] = self._ask("probe", settings, settings)
        return probed

    def stop(self) -> None:
        if self._process.poll() is None:
            self.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()

    def abandon(self) -> None:
        """May be called from another thread, and ends a request that is under way."""
        self._abandoned = True
        self.kill()

    def kill(self) -> None:
        kill_descendants(self._process.pid)
        self._process.kill()

    def _start(self, spare: spares.Spare | None = None) -> None:
        self._is_untried_spare = spare is not None
        self._mark, self._abandoned = os.urandom(16).hex(), False
        self._words: deque[bytes] = deque(maxlen=_LAST_LINES)
        self._process: subprocess.Popen[bytes] | Forked
        if spare:
            self._process, self._mark = Forked(spare.pid, spare.pipes), spare.mark
        elif self._fork:
            self._process = _forked(self._backend, self._mark, self.is_shared)
        else:
            self._process = _spawned(self._backend, self._mark)
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr])
        self._listener.daemon = True
        self._listener.start()

    def _listen(self, output: IO[bytes]) -> None:
        with output, suppress(OSError, ValueError):
            for line in output:
                self._words.append(line)
                if self._log:
                    self._log.write(line)
                    self._log.flush()

    def _send(self, request: str, argument: object) -> None:
        if self._process.poll() is not None:
            self.stop()
            self._start()
        self._write((request, argument))

    def _write(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()

    def _ask(
        self,
        request: str,
        argument: object,
        settings: "Settings",
        before_case: "Announce | None" = None,
    ) -> Any:
        deadline, case = Deadline(settings.deadline, self.kill), ""
        try:
            self._words.clear()
            self._send(request, argument)
            assert self._process.stdout
            while (reply := pickle.load(self._process.stdout))[0] == "case":
                case, self._is_untried_spare = reply[1], False
                if before_case:
                    deadline.pause()
                    before_case(case)
                    deadline.resume()
                self._write("go on")
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._loss(case, settings.deadline if deadline.has_expired else None) from None
        except BaseException:
            # After Ctrl-C its late reply would be taken for the next request's.
            self.stop()
            raise
        finally:
            deadline.pause()
        if reply[0] == "error":
            # The deadline ends a browser first, which the worker may have time to complain of.
            if deadline.has_expired:
                raise self._loss(case, settings.deadline)
            raise SetupError(reply[1])
        return reply[1]

    def _loss(self, case: str, deadline: float | None) -> WorkerLost:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self.stop()
        kill_marked(self._mark)
        where = f" in the case {case!r}" if case else ""
        if deadline:
            return WorkerLost(
                f"no result within {deadline:g} s{where}. Look for a shader that never ends, "
                "or raise the `deadline`."
            )
        self._listener.join(1)
        cause = _cause(self._process.wait())
        return WorkerLost(f"the measurement crashed{cause}{where}.{self._last_words()}")

    def _last_words(self) -> str:
        """A panic of wgpu says its cause first, and then unwinds at length."""
        lines = [line.decode(errors="replace").strip() for line in list(self._words)]
        lines = [line for line in lines if line]
        panic = next((n for n, line in enumerate(lines) if "panicked at" in line), None)
        said = lines[-3:] if panic is None else lines[panic + 1 : panic + 5]
        return "".join(f"\n  {line}" for line in said if not line.startswith("note:"))


def _cause(code: int) -> str:
    if code == UNKNOWN_END:
        return ""
    return f" ({signal.Signals(-code).name})" if code < 0 else f" (exit code {code})"


def _spawned(backend: str, mark: str) -> "subprocess.Popen[bytes]":
    # In a session of its own, it outlives a kill of ours just long enough to clean up.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(LIBRARY.parent), backend, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, MARK: mark},
        start_new_session=True,
    )


def _forked(backend: str, mark: str, shared: bool) -> Forked:
    from .worker import main

    return fork(partial(main, backend, "" if shared else str(os.getpid())), {MARK: mark})
