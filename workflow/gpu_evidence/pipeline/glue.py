"""What the rules call. Snakemake reads the Snakefile for many ends, so this only reads too."""

import shlex
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..backends.table import BACKENDS, SELECTABLE
from ..errors import SetupError
from ..experiment.folder import find_experiments, select
from ..memory import tune_memory
from ..paths import BUILD
from .job import SCRIPT
from .job_server import serving_jobs
from .locks import hold_lock
from .settings import Settings, own_settings, read_settings
from .targets import wanted_summaries

_PACKED = "packed_settings"


class Run:
    """One reading of the Snakefile: its settings, and the experiments that they lead to."""

    def __init__(self, workflow: Any, config: Mapping[str, object], *, is_module: bool) -> None:
        self._workflow, self._held = workflow, ExitStack()
        if not is_module:
            tune_memory()
        self._summaries: dict[tuple[str, ...], list[str]] = {}
        with _as_message():
            if is_module:
                self.settings = read_settings(own_settings(config))
            else:
                self.settings = _command_line_settings(workflow, config)
            self.experiments = find_experiments(Path(self.settings.source))
            select(self.experiments, self.settings.experiments)
        self.command = JobCommand(self.settings)

    def summaries(self, names: Sequence[str], reference_output: str) -> list[str]:
        """`reference_output` is that rule's pattern, which shows a module's `prefix`."""
        if (asked := tuple(names)) not in self._summaries:
            with _as_message():
                paths = wanted_summaries(
                    self.settings,
                    self.experiments,
                    names,
                    prefix=Path(reference_output.rpartition(BUILD.name)[0]),
                    on_cluster=self._workflow.non_local_exec,
                )
            self._summaries[asked] = [path.as_posix() for path in paths]
        return self._summaries[asked]

    def start(self) -> None:
        workflow = self._workflow
        # Snakemake empties an output when its job starts, so runs in one folder must not overlap.
        self._held.enter_context(hold_lock(BUILD / "lock", "running in this folder"))
        elsewhere = workflow.non_local_exec or workflow.deployment_settings.deployment_method
        jobs = len(list(workflow.dag.needrun_jobs()))
        if sys.platform == "linux" and not elsewhere and jobs > 1:
            self._held.enter_context(serving_jobs(jobs))

    def end(self) -> None:
        self._held.close()
        # Snakemake's rate limiter leaves a timer running, which would delay the exit by a second.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()


class JobCommand:
    """The start of every rule's command. No user's text stands in it: the settings are packed.

    It is not a string, because Snakemake would run a job again whenever a string changes.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __str__(self) -> str:
        python, script = sys.executable, SCRIPT
        if sys.platform == "win32":
            return f'"{python}" -P "{script}" {self._settings.pack()}'
        # With `exec`, a job's parent is Snakemake itself, and the job can tell when that dies.
        return f"exec {shlex.join([python, '-P', script, self._settings.pack()])}"


def backend_pattern(*, needs_gpu: bool) -> str:
    return "|".join(name for name in SELECTABLE if BACKENDS[name].needs_gpu == needs_gpu)


def _command_line_settings(workflow: Any, config: Mapping[str, object]) -> Settings:
    """Snakemake has no public way to see `--config` as typed, or to change what it passes on.

    It reads `label=007` as 7, and lets a cluster's shell expand a label such as `Ann's $HOME`.
    """
    typed = dict(pair.split("=", 1) for pair in workflow.config_settings.config_args or ())
    if _PACKED in typed:
        return Settings.unpack(typed[_PACKED])
    settings = read_settings({**config, **typed})
    workflow.config_settings.config_args = [f"{_PACKED}={settings.pack()}"]
    return settings


@contextmanager
def _as_message() -> Iterator[None]:
    """Snakemake would wrap the error in a traceback of the Snakefile, and exit with 1."""
    try:
        yield
    except (SetupError, OSError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        sys.exit(2)
