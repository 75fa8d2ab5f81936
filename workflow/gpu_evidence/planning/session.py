"""What the Snakefile calls: opens a run in the working directory, and closes it."""

import atexit
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from ..locks import hold_lock
from ..paths import BUILD, LIBRARY
from ..store.documents import write_json
from .jobs import Jobs
from .settings import Settings
from .sheet import MESSAGES, SHEET


def open_run(config: Mapping[str, object], typed: Iterable[str], main_process: bool) -> Jobs:
    """`typed` holds the `--config` pairs as text, before Snakemake turned `007` into 7."""
    pairs = (pair.partition("=") for pair in typed)
    texts = {key: value for key, _, value in pairs if key in Settings.__struct_fields__}
    jobs = Jobs({**config, **texts})
    # Jobs must import this very library, installed or not.
    paths = (str(LIBRARY.parent), os.environ.get("PYTHONPATH"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    if main_process:
        sheet = jobs.sheet()
        held = ExitStack()
        held.enter_context(hold_lock(BUILD / "lock", "running in this folder"))
        atexit.register(held.close)
        (BUILD / ".gitignore").write_text("*\n")
        shutil.rmtree(MESSAGES, ignore_errors=True)
        MESSAGES.mkdir(exist_ok=True)
        write_json(SHEET, sheet)
    return jobs


def job_command() -> str:
    """With `exec`, a job's parent is Snakemake itself, and the job can tell when that dies."""
    python = f"exec {shlex.quote(sys.executable)}" if os.name == "posix" else f'"{sys.executable}"'
    return f"{python} -P -m gpu_evidence.job"


def show_messages() -> None:
    for message in sorted(MESSAGES.iterdir()):
        print(f"\n{message.read_text('utf-8')}", file=sys.stderr)
