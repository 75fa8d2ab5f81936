"""Finds experiments, and the files that each depends on, without running any of their code."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import SetupError, unknown
from ..evidence.hashes import digest, is_litter
from .syntax import imported_files, imports_in, outside_paths, parse_head

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")

# These describe or display a result and cannot shape a record.
PRESENTATION = ("README.md", "published.json", "view.js")
_WALKTHROUGH = re.compile(rb"^walkthrough *(:.*)?=", re.MULTILINE)
_HIDDEN = re.compile(r"^\.|^__pycache__$|~$")


@dataclass(frozen=True)
class ExperimentFolder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def files(self) -> set[Path]:
        """Its own files, and those that its Python names by a relative import or a `../` path."""
        found = set(files_under(self.path)) - {self.path / name for name in PRESENTATION}
        pending = list(found)
        while pending:
            new = set(_named_by(pending.pop(), self.path)) - found
            found |= new
            pending += new
        return found

    @cached_property
    def sources(self) -> str:
        """The hash of those files. A change to it judges again, and may outdate nothing."""
        named = ((self.relative(file), content_hash(file)) for file in self.files)
        return digest(sorted(named))

    @cached_property
    def everything(self) -> str:
        """The same, with the files that only describe or display a result."""
        return digest(self.sources, *map(self.extra_hash, PRESENTATION))

    @cached_property
    def walkthrough_module(self) -> str | None:
        """The module that defines `walkthrough`, if the experiment is about an existing page."""
        if self.has("walkthrough.py"):
            return "walkthrough"
        file = self.path / "experiment.py"
        return "experiment" if file.is_file() and _WALKTHROUGH.search(file.read_bytes()) else None

    def relative(self, file: Path | str) -> str:
        return Path(os.path.relpath(file, self.path.parent)).as_posix()

    def extra_hash(self, name: str) -> str:
        return content_hash(self.path / name) if self.has(name) else ""

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()


def find_experiments(source: Path) -> dict[str, ExperimentFolder]:
    if not source.is_dir():
        raise SetupError(f"the source {str(source)!r} is not a folder")
    folders = sorted(file.parent for file in source.resolve().glob("[!.]*/experiment.py"))
    if not folders:
        hint = ""
        if (source / "experiment.py").exists():
            hint = " It is an experiment itself: run from its parent."
        raise SetupError(f"no folder in {str(source)!r} holds an experiment.py.{hint}")
    for folder in folders:
        check_name(folder.name)
    return {folder.name: ExperimentFolder(folder) for folder in folders}


def select(found: dict[str, ExperimentFolder], names: tuple[str, ...]) -> list[ExperimentFolder]:
    for name in names:
        if name not in found:
            raise SetupError(unknown("experiment", name, found))
    return [found[name] for name in names or found]


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise SetupError(
            f"{name!r} cannot name an experiment: use up to 64 ASCII letters, digits, _ and -"
        )


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.search(name)) or is_litter(name)


def files_under(folder: Path) -> Iterator[Path]:
    """Through links too, but for those that lead nowhere, or to or above a folder on the way."""
    ways = {str(folder): [folder.resolve()]}
    for parent, folders, names in os.walk(folder, followlinks=True):
        way, onward = ways.pop(parent), []
        for name in folders:
            inner = os.path.join(parent, name)  # noqa: PTH118 (spelt as `walk` will spell it)
            real = Path(inner).resolve()
            if not is_hidden(name) and not any(passed.is_relative_to(real) for passed in way):
                ways[inner] = [*way, real]
                onward.append(name)
        folders[:] = onward
        files = (Path(parent, name) for name in names if not is_hidden(name))
        yield from filter(os.path.exists, files)


def content_hash(file: Path) -> str:
    return hashlib.sha256(without_line_ends(file.read_bytes())).hexdigest()


def without_line_ends(data: bytes) -> bytes:
    """So that a checkout on Windows agrees. Git, too, takes what has no zero byte for text."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _named_by(file: Path, home: Path) -> Iterator[Path]:
    # Parsing is most of what a run with nothing to do costs. Only `..` leads out of the folder.
    if file.suffix != ".py" or (file.parent == home and b".." not in file.read_bytes()):
        return
    for statement in imports_in(parse_head(file)):
        yield from imported_files(file, statement)
    # Shaders are named from the experiment's folder, other data from the file that opens it.
    for name in outside_paths(file):
        for path in {Path(os.path.normpath(base / name)) for base in (home, file.parent)}:
            yield from [path] if os.path.isfile(path) else files_under(path)  # noqa: PTH113
