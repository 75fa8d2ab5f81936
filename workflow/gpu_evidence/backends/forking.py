"""A function in a forked process, with as much of `subprocess.Popen` as the supervisor uses."""

import os
import signal
import subprocess
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from . import spares

UNKNOWN_END = 256
"""The `returncode` of a process that another job forked. Only a parent is told the real one."""


class Forked:
    """Its three streams are pipes, and it has a session of its own."""

    def __init__(self, pid: int, pipes: Sequence[int]) -> None:
        self.pid = pid
        stdin, stdout, stderr = pipes
        self.stdin = os.fdopen(stdin, "wb")
        self.stdout, self.stderr = os.fdopen(stdout, "rb"), os.fdopen(stderr, "rb")
        self.returncode: int | None = None
        self._reaper = threading.Thread(target=self._reap, args=[os.dup(stdout)], daemon=True)
        self._reaper.start()

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        self._reaper.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout or 0)
        return self.returncode

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _reap(self, stdout: int) -> None:
        try:
            self.returncode = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        except ChildProcessError:
            spares.wait_for_hang_up(stdout)
            self.returncode = UNKNOWN_END
        os.close(stdout)


def fork(main: Callable[[], None], variables: Mapping[str, str]) -> Forked:
    (requests, stdin), (stdout, replies), (stderr, words) = os.pipe(), os.pipe(), os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            spares.stop_sharing()
            for number, end in enumerate((requests, replies, words)):
                os.dup2(end, number)
            for end in (requests, replies, words, stdin, stdout, stderr):
                os.close(end)
            os.environ.update(variables)
            main()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    for end in (requests, replies, words):
        os.close(end)
    return Forked(pid, (stdin, stdout, stderr))
