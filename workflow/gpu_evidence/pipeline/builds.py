"""The folders under `.gpu-evidence/`, and whether what they hold is still up to date.

    <scale>/<experiment>/build-<build>/reference/                 the arrays and the page
                                       <backend>-<run>/           a measurement
                                       judge-<judge>/reference/   summaries and pictures
                                       judge-<judge>/<backend>-<run>/

Each name in angle brackets is a hash of the library's code, the packages and the settings, and then
a count. What the experiment itself put in is listed in the folder's manifest, since only running it
shows what it reads. Modification times play no part.
"""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from ..backends.table import RECORDER
from ..errors import SetupError
from ..evidence.documents import read_json
from ..evidence.hashes import digest
from ..evidence.identity import StoredReference
from ..evidence.layout import page_unit, reference_unit
from ..experiment.folder import ExperimentFolder
from ..experiment.inputs import Inputs, still_hold
from ..experiment.slicing import Code
from .settings import Settings

REFERENCE = "reference"
MANIFEST = "manifest.json"
_KEY_LENGTH = 8
# Enough to switch between a few settings, or undo an edit, without measuring again.
_KEPT = 4


class Manifest(Struct, kw_only=True):
    """What a folder was made from. It may name absolute paths, and is never published."""

    files: str = ""
    """The hash of all the experiment's files. While it stays, so does `code`."""
    code: str = ""
    inputs: Inputs = {}
    stored: str = ""
    """The hash of the published reference that the build was compared with."""
    takes_times: bool = False

    def holds(self, folder: ExperimentFolder, code: Callable[[], Code] | None = None) -> bool:
        same_code = code is None or self.files == folder.sources or self.code == code().hash
        return same_code and still_hold(self.inputs, folder)


def read_manifest(output: Path) -> Manifest | None:
    try:
        return read_json(output / MANIFEST, Manifest)
    except (SetupError, OSError):
        return None


def published_reference(settings: Settings, name: str) -> StoredReference | None:
    units = reference_unit(name, settings.scale), page_unit(name, settings.scale)
    return StoredReference.at(*(Path(settings.evidence, unit) for unit in units))


def key(*parts: object) -> str:
    return digest(*parts)[:_KEY_LENGTH]


def choose(
    parent: Path, stem: str, is_made: Callable[[Path], bool], holds: Callable[[Path], bool]
) -> Path:
    """The newest folder `<stem>.<count>` that holds, or else a new one."""
    found = (path for path in parent.glob(f"{stem}.*") if path.suffix[1:].isdigit())
    made = sorted(filter(is_made, found), key=_count, reverse=True)
    new = parent / f"{stem}.{_count(made[0]) + 1 if made else 1}"
    return next(filter(holds, made), new)


def replay_stem(stem: str, recorded: str) -> str:
    """A replay's name holds that of the browser's run, so that a rule can tell its input."""
    return f"{stem}_{recorded.rpartition('-')[2].replace('.', '_')}"


def recorded_run(run: str) -> str | None:
    """From a run's hash and count, the name of the browser's run that it replays."""
    _, *recorded = run.rpartition(".")[0].split("_")
    return f"{RECORDER.name}-{'.'.join(recorded)}" if recorded else None


def prune(used: Iterable[Path]) -> None:
    """Of the folders that are like a used one, only the latest few stay."""
    for folder in used:
        kind = folder.name.rpartition("-")[0]
        others = [other for other in folder.parent.glob(f"{kind}-*") if other != folder]
        others.sort(key=lambda other: other.stat().st_mtime, reverse=True)
        for other in others[_KEPT - 1 :]:
            shutil.rmtree(other, ignore_errors=True)


def _count(folder: Path) -> int:
    return int(folder.suffix[1:])
