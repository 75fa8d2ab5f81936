"""Imports the library once for a whole run, and forks each job from that state.

Imports take longer than most jobs do. The server runs no experiment's code and opens no device, so
a job still starts clean. Only Linux forks safely; elsewhere, and on a cluster, a job starts afresh.
"""

import atexit
import gc
import importlib
import marshal
import os
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..backends import spares
from ..backends.processes import has_ended
from . import job
from .job_client import ADDRESS, ONE_THREAD, SERVE, STREAMS

# Importing matplotlib ahead is a loss in a short run, which may well draw no plot.
_JOBS_FOR_PLOTTING = 20
_PLOTTING = ("matplotlib.figure", "matplotlib.backends.backend_agg")


@contextmanager
def serving_jobs(count: int) -> Iterator[None]:
    """Jobs that are started inside find the server through a variable."""
    address = f"gpu-evidence-{os.urandom(16).hex()}"
    with spares.new_shelf() as shelf:
        with socket.socket(socket.AF_UNIX) as listener:
            # An abstract address is no file, so a kill leaves nothing behind.
            listener.bind(f"\0{address}")
            listener.listen()
            numbers = listener.fileno(), os.getpid(), count, *shelf
            server = subprocess.Popen(
                [sys.executable, "-P", job.SCRIPT, SERVE, *map(str, numbers)],
                env=os.environ | ONE_THREAD,
                pass_fds=[listener.fileno(), *shelf],
            )
        os.environ[ADDRESS] = address
        try:
            yield
        finally:
            del os.environ[ADDRESS]
            server.kill()
            server.wait()


def serve(descriptor: int, parent: int, count: int, *shelf: int) -> int:
    """Returns in each forked job too, with that job's exit code."""
    spares.share(shelf)
    listener = socket.socket(fileno=descriptor)
    listener.settimeout(0.1)
    gc.disable()
    while not has_ended(parent):
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
        try:
            client, _ = listener.accept()
            streams, (arguments, folder, environment) = _request(client)
        except (OSError, EOFError):
            continue
        _import_ahead(arguments, count)
        if os.fork() == 0:
            listener.close()
            _fork_and_report(client)
            _become_job(streams, arguments, folder, environment)
            return _run_job(arguments)
        client.close()
        for stream in streams:
            os.close(stream)
    return 0


def _request(client: socket.socket) -> tuple[list[int], tuple[list[str], str, dict[str, str]]]:
    credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    if struct.unpack("iII", credentials)[1] != os.geteuid():
        client.close()
        raise PermissionError("any user can reach an abstract address, and only ours may use it")
    _, streams, _, _ = socket.recv_fds(client, 1, len(STREAMS))
    with client.makefile("rb") as request:
        return streams, marshal.load(request)


def _import_ahead(arguments: list[str], count: int) -> None:
    modules = job.modules_for(*arguments)
    if count >= _JOBS_FOR_PLOTTING and arguments[1] == "judge":
        modules += _PLOTTING
    for module in modules:
        # What cannot be imported fails again in the job, which reports it.
        with suppress(Exception):
            importlib.import_module(module, "gpu_evidence")
    # The jobs' collectors then pass over these objects, and leave their memory shared.
    gc.freeze()


def _fork_and_report(client: socket.socket) -> None:
    """Returns in a new process. This one tells the client how that ended, even by a crash."""
    if (pid := os.fork()) == 0:
        client.close()
        return

    def end_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        os._exit(0)

    threading.Thread(target=end_with_client).start()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(OSError):
        client.sendall(bytes([code if code >= 0 else 128 - code]))
    os._exit(0)


def _become_job(
    streams: list[int], arguments: list[str], folder: str, environment: dict[str, str]
) -> None:
    for stream, number in zip(streams, STREAMS, strict=True):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    gc.enable()


def _run_job(arguments: list[str]) -> int:
    """It ends after its own exit handlers. Taking the modules apart would copy all their memory."""
    code = 1

    @atexit.register
    def leave() -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    code = job.main(*arguments)
    return code
