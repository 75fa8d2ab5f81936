"""One job: `start_job.py SETTINGS STAGE LOG FOLDER...`. Its errors are messages."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..backends.processes import has_ended, kill_descendants
from ..backends.table import BACKENDS
from ..errors import SetupError
from ..evidence.documents import write_json
from ..evidence.hashes import file_hash, files_in, write_sums
from ..experiment.folder import ExperimentFolder
from ..memory import tune_memory
from ..paths import BUILD
from .builds import MANIFEST, REFERENCE
from .machine_lock import machine_lock
from .settings import Settings

SCRIPT = str(Path(__file__).with_name("start_job.py"))
FAILED = "Some checks failed."
"""The last line of a log whose job published a verdict other than a pass."""
_IMPORTS = {
    "reference": (".evidence.building", ".wgsl.parser", "markdown_it", "wgpu"),
    "measure": (".backends.supervisor", ".backends.worker", ".evidence.download", "psutil"),
    "judge": (".evidence.judging", ".judge.drawing", "PIL.PngImagePlugin"),
    "publish": (),
}


def main(packed_settings: str, stage: str, log: str, *arguments: str) -> int:
    tune_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    settings, title = Settings.unpack(packed_settings), stage
    try:
        _prepare_log(Path(log))
        if stage == "publish":
            from .publish import publish

            green, words = publish(settings, list(map(Path, arguments)))
            _say(words if green else f"{words}\n{FAILED}", log)
            return 0 if green else 1
        experiment, *folders = arguments
        output, *inputs = map(Path, folders)
        title = f"{stage} {experiment}"
        if output.name != REFERENCE:
            title += f" on {_backend_of(output)}"
        _run(stage, settings, experiment, output, inputs, Path(log))
        if (stage, output.name) != ("judge", REFERENCE):
            _say(f"Done: {title}", log)
        return 0
    except (SetupError, OSError) as error:
        _say(f"ERROR in {title}: {error}", log)
        return 2


def modules_for(packed_settings: str, stage: str, log: str, *arguments: str) -> list[str]:
    """What `main` will import for these arguments, besides the experiment."""
    modules = [".pipeline.stages", *_IMPORTS[stage]]
    if stage == "measure":
        modules.append(f".backends.{BACKENDS[_backend_of(Path(arguments[1]))].module}")
    return modules


def _backend_of(output: Path) -> str:
    return output.name.rpartition("-")[0]


def _run(
    stage: str, settings: Settings, experiment: str, output: Path, inputs: list[Path], log: Path
) -> None:
    from . import stages

    folder = ExperimentFolder(Path(settings.source).resolve() / experiment)
    before = folder.everything
    with machine_lock(alone=False) as take_turn, _building(output) as scratch:
        if stage == "reference":
            manifest = stages.reference(settings, folder, scratch)
        elif stage == "measure":
            backend = _backend_of(output)
            manifest = stages.measure(settings, folder, backend, scratch, log, take_turn, *inputs)
        else:
            manifest = stages.judge(settings, folder, scratch, *inputs)
        # What was built from edited files must not be kept under the old files' hash.
        if ExperimentFolder(folder.path).everything != before:
            raise SetupError(f"{experiment} was edited during the run. Run again.")
        write_sums(scratch, {name: file_hash(scratch / name) for name in files_in(scratch)})
        write_json(scratch / MANIFEST, manifest)


@contextmanager
def _building(output: Path) -> Iterator[Path]:
    """The output appears in one step, complete, or not at all."""
    scratch = output.with_name(f".{output.name}.{os.getpid()}")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if not output.exists():
            scratch.rename(output)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _prepare_log(log: Path) -> None:
    log.write_bytes(b"")
    build = next(folder for folder in log.parents if folder.name == BUILD.name)
    if not (build / ".gitignore").exists():
        (build / ".gitignore").write_text("*\n")


def _say(words: str, log: str) -> None:
    # In one write, so that the lines of jobs that end together do not mix.
    sys.stderr.write(f"{words}\n")
    with suppress(OSError), Path(log).open("a", encoding="utf-8") as file:
        print(words, file=file)


def _end_with_parent() -> None:
    """After `kill -9`, Snakemake's jobs would otherwise run on."""
    parent = os.getppid()
    while not has_ended(parent):
        time.sleep(0.1)
    kill_descendants(os.getpid())
    os._exit(1)
