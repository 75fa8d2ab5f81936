"""What each rule runs: `python -m gpu_evidence.pipeline.job STAGE LOG [OUTPUT]`.

Every job pays for its imports, so each stage imports its own.
"""

import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SetupError
from ..evidence.documents import read_json
from ..evidence.hashes import file_hash, files_in, write_sums
from ..experiment.folder import ExperimentFolder, forget_files
from .job_list import JOB_LIST, MESSAGES, REFERENCE, JobList
from .machine_lock import machine_lock
from .stages import run_stage


def main(stage: str, log: str, output: str = "") -> int:
    # Every write is atomic, so there is nothing to tidy, and no traceback is called for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    title = stage
    try:
        jobs = read_json(JOB_LIST, JobList)
        if stage == "publish":
            from .publish import publish

            with machine_lock(alone=False):
                green, words = publish(jobs)
            _leave_message(title, log, words)
            return 0 if green else 1
        result = jobs.result_for(output)
        title = f"{stage} {result.experiment}" + f" on {result.subject}" * (
            result.subject != REFERENCE
        )
        folder = ExperimentFolder(Path(jobs.settings.source).resolve() / result.experiment)
        with _building(Path(output)) as scratch:
            run_stage(stage, jobs, result, folder, scratch, Path(log))
            # What was built from edited files must not be kept under the old files' hash.
            forget_files()
            jobs.refuse_edits({folder.name: ExperimentFolder(folder.path)})
        print(f"Done: {title}", file=sys.stderr)
        return 0
    except (SetupError, OSError) as error:
        _leave_message(title, log, f"ERROR in {title}: {error}")
        return 2


@contextmanager
def _building(output: Path) -> Iterator[Path]:
    """The output appears in one step, complete and with its hashes, or not at all."""
    scratch = output.with_name(f".{output.name}.{os.getpid()}")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        write_sums(scratch, {name: file_hash(scratch / name) for name in files_in(scratch)})
        if not output.exists():
            scratch.rename(output)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _leave_message(title: str, log: str, words: str) -> None:
    try:
        (MESSAGES / title).write_text(words, "utf-8")
    except OSError:
        print(words, file=sys.stderr)
    with suppress(OSError), Path(log).open("a", encoding="utf-8") as file:
        print(words, file=file)


def _end_with_parent(parent: int) -> None:
    """After `kill -9`, Snakemake's jobs would otherwise run on."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
