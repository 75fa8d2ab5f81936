"""Finds experiments, and the files that each depends on, without running any of their code."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ..errors import SetupError, unknown
from ..evidence.hashes import digest

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")

# These describe or display a result and cannot shape a record.
_PRESENTATION = ("README.md", "published.json", "view.js")
_LITTER = re.compile(r"^\.|^__pycache__$|^Thumbs\.db$|~$")
_TEXT = (".py", ".wgsl", ".md", ".js", ".mjs", ".json", ".csv", ".html", ".css", ".cu", ".txt")
_OUTSIDE_IMPORT = re.compile(
    rb"^[ \t]*from[ \t]+(\.+)([\w.]*)[ \t]+import[ \t]*(\([^)]*|(?:.*\\\n)*.*)", re.MULTILINE
)
_OUTSIDE_PATH = re.compile(rb"""["']((?:\.\./)+[^."'\n][^"'\n]*)["']""")


@dataclass(frozen=True)
class ExperimentFolder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def files(self) -> set[Path]:
        """Its own files, and those that its Python names by a relative import or a `../` path."""
        found = set(files_under(self.path)) - {self.path / name for name in _PRESENTATION}
        pending = list(found)
        while pending:
            new = set(_named_by(pending.pop(), self.path)) - found
            found |= new
            pending += new
        return found

    @cached_property
    def sources(self) -> str:
        """The hash that a record carries."""
        named = ((self.relative(file), content_hash(file)) for file in self.files)
        return digest(sorted(named))

    @property
    def everything(self) -> str:
        """The same, with the files that only describe or display a result."""
        return digest(self.sources, *map(self.extra_hash, _PRESENTATION))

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
        hint = (
            " It is an experiment itself: run from its parent."
            * (source / "experiment.py").exists()
        )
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


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not _LITTER.search(name)]
        yield from (Path(parent, name) for name in names if not _LITTER.search(name))


@cache
def content_hash(file: Path) -> str:
    """Line ends do not count, so that a checkout on Windows agrees."""
    data = file.read_bytes()
    return hashlib.sha256(
        data.replace(b"\r\n", b"\n") if file.suffix in _TEXT else data
    ).hexdigest()


def forget_files() -> None:
    content_hash.cache_clear()
    _mentions.cache_clear()


def _named_by(file: Path, home: Path) -> Iterator[Path]:
    if file.suffix != ".py":
        return
    imports, paths = _mentions(file)
    yield from imports
    # Shaders are named from the experiment's folder, other data from the file that opens it.
    for path in {Path(os.path.normpath(base / p)) for p in paths for base in (home, file.parent)}:
        yield from [path] if path.is_file() else files_under(path)


@cache
def _mentions(file: Path) -> tuple[list[Path], list[str]]:
    text = file.read_bytes().replace(b"\r\n", b"\n")
    modules: list[str] = []
    for dots, module, names in _OUTSIDE_IMPORT.findall(text):
        base = str(file.parents[min(len(dots), len(file.parents)) - 1])
        for part in filter(None, module.decode().split(".")):
            base = f"{base}/{part}"
            modules += [f"{base}.py", f"{base}/__init__.py"]
        if os.path.isdir(base):  # noqa: PTH112
            for name in map(bytes.decode, re.findall(rb"\w+", names)):
                modules += [f"{base}/{name}.py", f"{base}/{name}/__init__.py"]
    # This runs for every file of every run, and pathlib would triple its cost.
    imports = [Path(module) for module in modules if os.path.isfile(module)]  # noqa: PTH113
    return imports, [path.decode(errors="replace") for path in _OUTSIDE_PATH.findall(text)]
