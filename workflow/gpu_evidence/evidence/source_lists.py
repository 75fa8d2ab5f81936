"""`sources/<experiment>.files.json`: which of the files under `sources/` an experiment ran.

Experiments share files, so a file is an experiment's only while it has the hash in this list.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder, content_hash
from .documents import read_json
from .hashes import file_hash, is_plain_path
from .layout import INTRODUCTION, SOURCE_LIST, SOURCES


class SourceList(Struct):
    files: dict[str, str] = field(default_factory=dict)
    """Hashes by the names under `sources/`."""
    withheld: dict[str, str] = field(default_factory=dict)
    """Why a file is not there. Private files are not even named."""


def source_list(evidence: Path, sums: Mapping[str, str], experiment: str) -> SourceList:
    """Without the files that are no longer those that the experiment ran."""
    name = f"{SOURCES}/{experiment}{SOURCE_LIST}"
    if name not in sums:
        return SourceList()
    listed = read_json(evidence / name, SourceList)
    same = {n: sha for n, sha in listed.files.items() if sums.get(f"{SOURCES}/{n}") == sha}
    gone = dict.fromkeys(sorted(listed.files.keys() - same.keys()), "it has changed since")
    return SourceList(same, listed.withheld | gone)


def needed_by(experiments: Iterable[str], sources: Mapping[str, tuple[Path, str]]) -> set[str]:
    """`sources` has each file's place and hash."""
    held, needed = {name: sha256 for name, (_, sha256) in sources.items()}, set[str]()
    for experiment in experiments:
        if (listing := experiment + SOURCE_LIST) in sources:
            listed = read_json(sources[listing][0], SourceList).files
            needed |= {listing, INTRODUCTION, *(name for name, _ in listed.items() & held.items())}
    return needed & held.keys()


def listed_in(folder: Path) -> set[str]:
    """The files that a list vouches for. A merge can leave them out of the evidence's hashes."""
    names = set()
    for listing in folder.glob(f"*{SOURCE_LIST}"):
        with suppress(SetupError):
            for name, sha256 in read_json(listing, SourceList).files.items():
                file = folder / name
                if is_plain_path(name) and file.is_file() and file_hash(file) == sha256:
                    names.add(name)
            names.add(listing.name)
    return names


def unlike_the_originals(listed: SourceList, folder: ExperimentFolder) -> list[str]:
    """For an experiment that has not changed since it was published."""
    originals = {name: folder.path.parent / name for name in listed.files}
    return [
        name
        for name, file in originals.items()
        if file.is_file() and listed.files[name] not in (content_hash(file), file_hash(file))
    ]
