"""What Snakemake prints while the workflow runs. Our jobs speak for themselves."""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from .job import FAILED

_OUR_COMMAND = "start_job.py"
_GREETING = "Assuming unrestricted shared filesystem"
# What Snakemake adds to every failure, though the job has said what went wrong.
_EPILOGUES = ("Exiting because a job execution failed", "At least one job did not complete")
_MOST_ERRORS_REPEATED = 10


def drop_greeting() -> None:
    """Snakemake says this before it reads the Snakefile, so only its caller can prevent it."""
    logger.addFilter(lambda record: not str(record.msg).startswith(_GREETING))


class Console(logging.Filter):
    """As a module it drops only the tracebacks around our jobs' failures, and not the progress."""

    latest: "Console | None" = None

    def __init__(self, workflow: Any, *, is_module: bool) -> None:
        super().__init__()
        self._workflow, self._is_module = workflow, is_module
        self._explained: set[int] = set()
        self._errors: list[str] = []
        self._others_failed = False
        self.has_verdict = False
        """Whether a job published a failure, as against ending in an error."""

    def install(self) -> None:
        if Console.latest:
            logger.removeFilter(Console.latest)
        Console.latest = self
        logger.addFilter(self)

    def sum_up(self) -> None:
        """Other jobs go on after an error, and their lines push it out of sight."""
        if not self._errors or not self._workflow.is_main_process:
            return
        dag = self._workflow.dag
        published = self.has_verdict or any(map(dag.finished, dag.targetjobs))
        what = "Some experiments were not published" if published else "Nothing was published"
        lines = [f"  {error}" for error in self._errors[:_MOST_ERRORS_REPEATED]]
        if (more := len(self._errors) - len(lines)) > 0:
            lines.append(f"  and {more} more")
        print(f"{what}, because these jobs ended in an error:", *lines, sep="\n", file=sys.stderr)

    def filter(self, record: logging.LogRecord) -> bool:
        event, text = getattr(record, "event", None), str(record.msg)
        if event == LogEvent.JOB_ERROR:
            return not self._explain(record) or self._is_verbose
        if self._is_verbose or not self._workflow.is_main_process:
            return True
        if record.levelno < logging.WARNING:
            return self._is_module or event == LogEvent.SHELLCMD or not self._is_running
        if event == LogEvent.ERROR and "CalledProcessError" in text and _OUR_COMMAND in text:
            return False
        only_ours_failed = bool(self._explained) and not self._others_failed
        return not (only_ours_failed and any(words in text for words in _EPILOGUES))

    @property
    def _is_verbose(self) -> bool:
        return bool(logger.isEnabledFor(logging.DEBUG))

    @property
    def _is_running(self) -> bool:
        """As against a dry run, a report or another question, whose answer is what it prints."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    def _explain(self, failure: Any) -> bool:
        """Whether the job was ours. A cluster's own account of a job is never held back."""
        if _OUR_COMMAND not in str(failure.shellcmd):
            self._others_failed = True
            return False
        # An executor may list logs of its own after the rule's.
        log, words = failure.log[0], ""
        with suppress(OSError):
            words = Path(log).read_text("utf-8", "replace")
        _, marker, error = words.rpartition("ERROR in ")
        on_node = bool(failure.output) and self._workflow.non_local_exec
        if words.rstrip().endswith(FAILED):
            self.has_verdict = True
        elif on_node and not marker:
            self._others_failed = True
            return False
        elif failure.jobid not in self._explained:
            self._errors.append(error.partition("\n")[0] if marker else log)
            if not marker:
                print(f"ERROR: the job for {log} ended before it was done.", file=sys.stderr)
            elif on_node:
                print(marker + error.rstrip(), file=sys.stderr)
        self._explained.add(failure.jobid)
        return True
