"""Hands a job to the run's `job_server.py`. Every job starts here, so it imports very little."""

import marshal
import os
import socket

ADDRESS = "GPU_EVIDENCE_JOB_SERVER"
SERVE = "--serve"
STREAMS = [0, 1, 2]
ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
}
"""Snakemake sets these for a job of one thread. NumPy reads them once, when it is imported."""


def run_on_server(arguments: list[str]) -> int | None:
    """The job's exit code, or None if no server can take it."""
    address, parent = os.environ.pop(ADDRESS, ""), os.getppid()
    if not address or not ONE_THREAD.items() <= os.environ.items():
        return None
    with socket.socket(socket.AF_UNIX) as server:
        if server.connect_ex(f"\0{address}"):
            return None
        socket.send_fds(server, [b"\0"], STREAMS)
        server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))  # noqa: PTH109
        server.settimeout(0.1)
        # Hanging up ends the job, which would otherwise outlast a `kill -9` of Snakemake.
        while os.getppid() == parent:
            try:
                reply = server.recv(1)
            except TimeoutError:
                continue
            return reply[0] if reply else 1
    return 1
