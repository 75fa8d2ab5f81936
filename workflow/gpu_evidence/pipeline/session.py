"""What the Snakefile calls: opens a run in the working directory, and closes it."""

import atexit
import os
import secrets
import shlex
import shutil
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from ..evidence.documents import read_json, write_json
from ..paths import BUILD, LIBRARY
from .job_list import JOB_LIST, MESSAGES, REFERENCE, JobList
from .keys import KEY_LENGTH, plan_jobs
from .locks import hold_lock
from .settings import Settings

_THIS_RUN = secrets.token_hex(KEY_LENGTH // 2)
_messages: list[Path] = []
"""Where this run's jobs leave theirs. Snakemake's `--directory` holds only while it runs."""


def open_run(config: Mapping[str, object], typed: Iterable[str]) -> JobList:
    """`typed` holds the `--config` pairs as text, before Snakemake turned `007` into 7."""
    pairs = (pair.partition("=") for pair in typed)
    texts = {key: value for key, _, value in pairs if key in Settings.__struct_fields__}
    jobs = plan_jobs({**config, **texts})
    # Jobs must import this very library, installed or not. Slurm passes the variable on.
    paths = (str(LIBRARY.parent), os.environ.get("PYTHONPATH"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    held = ExitStack()
    held.enter_context(hold_lock(BUILD / "lock", "running in this folder"))
    atexit.register(held.close)
    (BUILD / ".gitignore").write_text("*\n")
    shutil.rmtree(MESSAGES, ignore_errors=True)
    MESSAGES.mkdir(exist_ok=True)
    _messages.append(MESSAGES.resolve())
    atexit.register(_show_messages)
    write_json(JOB_LIST, jobs)
    return jobs


def join_run() -> JobList:
    """A cluster's node reads the Snakefile again, and must find the planner's jobs in it."""
    return read_json(JOB_LIST, JobList)


def measure_afresh(jobs: JobList) -> None:
    """The planner cannot see a node's GPU or driver, so no earlier measurement may stand in."""
    for index, result in enumerate(jobs.results):
        if result.subject != REFERENCE:
            key = Path(result.raw).name
            raw, judged = (folder.replace(key, _THIS_RUN) for folder in (result.raw, result.judged))
            jobs.results[index] = replace(result, raw=raw, judged=judged)
    write_json(JOB_LIST, jobs)


def job_command() -> str:
    """With `exec`, a job's parent is Snakemake itself, and the job can tell when that dies."""
    python = f"exec {shlex.quote(sys.executable)}" if os.name == "posix" else f'"{sys.executable}"'
    return f"{python} -P -m gpu_evidence.pipeline.job"


def stop_timers() -> None:
    """Snakemake's rate limiter leaves one running, which would delay the exit by a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def has_published() -> bool:
    closing = [folder / "publish" for folder in _messages]
    return any(path.exists() and path.read_bytes()[:5] != b"ERROR" for path in closing)


def _show_messages() -> None:
    """At exit, so that they stand below all that Snakemake has to say."""
    for message in sorted(_messages[-1].glob("*")):
        print(f"\n{message.read_text('utf-8')}", file=sys.stderr)
