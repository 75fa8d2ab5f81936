"""The process that measures. It may hang or abort, so `supervisor.py` watches it."""

import os
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..evidence.arrays import Arrays
from ..evidence.download import save_run
from ..evidence.record import Record
from ..experiment.folder import ExperimentFolder
from ..pipeline.packages import versions
from ..pipeline.settings import Settings
from . import machine
from .processes import kill_descendants
from .supervisor import ERROR_FILE, Assignment


def main() -> None:
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Assignment)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    folder, output = ExperimentFolder(Path(job.experiment)), Path(job.output)
    try:
        record, arrays = _measure(folder, job.backend, Path(job.reference), job.settings)
        record.label = job.settings.label
        record.time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        record.versions |= versions("reference") | versions(job.backend)
        save_run(output, record, arrays)
    except (SetupError, OSError) as error:
        (output / ERROR_FILE).write_text(str(error), "utf-8")
        _leave(2)
    _leave(0)


def _measure(
    folder: ExperimentFolder, backend: str, reference: Path, settings: Settings
) -> tuple[Record, Arrays]:
    # Each backend's imports take a while, so only one set is paid for.
    if backend == "chrome" and folder.has("walkthrough.py"):
        from ..experiment.site import SITE
        from .browser.existing import measure_existing_page

        return measure_existing_page(folder, reference / "page" / SITE, settings)
    if backend == "chrome":
        from .browser.backend import measure_in_chrome

        return measure_in_chrome(reference / "page", settings)
    if backend == "wgpu":
        from .native.adapters import choose_adapter
        from .native.backend import measure_natively

        adapter = choose_adapter(settings.adapter, machine.find_browser(settings.browser))
        return measure_natively(reference / "page", adapter)
    from .studies import measure_study

    return measure_study(folder, "cpu" if backend == "cpu" else "peers", reference, settings)


def _end_with_supervisor() -> None:
    """The pipe closes however the supervisor dies, `kill -9` included."""
    os.read(sys.stdin.fileno(), 1)
    _leave(1)


def _leave(code: int) -> None:
    """Skips the interpreter's shutdown, in which drivers are known to hang or crash."""
    kill_descendants(os.getpid())
    sys.stdout.flush()
    os._exit(code)


if __name__ == "__main__":
    main()
