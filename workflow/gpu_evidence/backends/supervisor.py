"""Runs one measurement in a child process, under a deadline kept from outside it."""

import os
import signal
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..pipeline.settings import Settings
from .processes import MARK, kill_descendants, kill_marked

ERROR_FILE = "error.txt"


class Assignment(msgspec.Struct):
    experiment: str
    backend: str
    reference: str
    output: str
    settings: Settings


def supervise(job: Assignment, log: Path) -> None:
    mark, late = uuid.uuid4().hex, threading.Event()

    def give_up() -> None:
        late.set()
        kill_descendants(os.getpid())

    # In a session of its own, the worker outlives a kill of ours just long enough to clean up.
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "gpu_evidence.backends.worker"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env={**os.environ, MARK: mark},
            start_new_session=True,
        ) as worker,
    ):
        assert worker.stdin
        worker.stdin.write(msgspec.json.encode(job) + b"\n")
        worker.stdin.flush()
        deadline = threading.Timer(job.settings.deadline, give_up)
        deadline.start()
        code = worker.wait()
        deadline.cancel()
    if code == 0:
        return
    kill_marked(mark)
    if late.is_set():
        raise SetupError(
            f"no result within {job.settings.deadline:g} s. Look for a shader that never ends, "
            "or raise the setting `deadline`."
        )
    if (message := Path(job.output, ERROR_FILE)).exists():
        raise SetupError(message.read_text("utf-8"))
    cause = signal.Signals(-code).name if code < 0 else f"exit code {code}"
    raise SetupError(f"the measurement crashed ({cause}); its last words are in {log}")
