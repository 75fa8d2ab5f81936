"""The next state of an evidence folder: units that are carried over, replaced or dropped."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import SetupError
from ..report.stamp import MAKER, starts_with, version
from .documents import read_json
from .hashes import SUMS, damage, file_hash, files_in, write_sums
from .identity import StoredReference
from .layout import (
    ARRAYS,
    REPORT,
    SOURCES,
    SUMMARY,
    check_destination,
    experiment_of,
    is_report,
    is_source,
    page_unit,
    reference_unit,
    unit_of,
)
from .page_scripts import INDEX, is_scripts_unit, scripts_of
from .source_lists import listed_in, needed_by
from .summary import Summary
from .swap import swap_in, workspace


class File(NamedTuple):
    path: Path
    sha256: str


Files = dict[str, File]
"""By name within a unit."""


def paths_of(files: Files) -> dict[str, Path]:
    return {name: file.path for name, file in files.items()}


def hashed_files(folder: Path) -> Files:
    return {name: File(folder / name, file_hash(folder / name)) for name in files_in(folder)}


class Draft:
    def __init__(self, evidence: Path, scratch: Path) -> None:
        self.evidence, self.scratch = evidence, scratch
        self._old = check_destination(evidence)
        self._damage = damage(evidence, self._old) if self._old else {}
        self.units: dict[str, Files] = {}
        self.sources: Files = {}
        """Like the report they can be made again, so a damaged one is just left out."""
        for name, sha256 in self._old.items():
            file = File(evidence / name, sha256)
            if unit := unit_of(name):
                self.units.setdefault(unit, {})[name.removeprefix(f"{unit}/")] = file
            elif is_source(name) and name not in self._damage:
                self.sources[name.removeprefix(f"{SOURCES}/")] = file
        self._carried = set(self.units)
        self.other_references: dict[str, Path] = {}
        """By their hashes, the arrays that runs from another CPU may have been made on."""

    def summary(self, unit: str) -> Summary:
        return read_json(self.units[unit][SUMMARY].path, Summary)

    def new_folder(self) -> Path:
        """An empty folder that lasts until the draft is committed."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def whole(self, unit: str) -> Files:
        """The unit's files, or none if any of them is damaged."""
        files = self.units.get(unit, {})
        damaged = unit in self._carried and any(f"{unit}/{n}" in self._damage for n in files)
        return {} if damaged else files

    def reference(self, experiment: str, scale: str) -> StoredReference | None:
        files = self.whole(reference_unit(experiment, scale))
        page = self.whole(page_unit(experiment, scale))
        if (scripts := _scripts_of(page)) and not self.whole(scripts):
            page = {}
        return StoredReference.of(paths_of(files), paths_of(page)) if ARRAYS in files else None

    def was_published(self, name: str) -> bool:
        return name in self._old

    @property
    def damage(self) -> Mapping[str, str]:
        return self._damage

    def accept(self, unit: str, files: Files, replacing: Iterable[str] = ()) -> None:
        """Takes these for the unit, in place of files that the list of hashes does not cover."""
        self.put(unit, files)
        for name in (*files, *replacing):
            if f"{unit}/{name}" in self._damage:
                self._damage[f"{unit}/{name}"] = "changed"

    def put(self, unit: str, files: Files) -> None:
        self.units[unit] = files
        self._carried.discard(unit)

    def drop(self, unit: str) -> None:
        self.put(unit, {})
        del self.units[unit]

    def refuse_damage(self) -> None:
        """A new hash would make a damaged file look sound, and a stray file would be lost."""
        self._drop_unused_scripts()
        for name, state in self._damage.items():
            if state == "extra" and not self._is_from_a_merge(name):
                raise SetupError(
                    f"{self.evidence / name} was not written by gpu-evidence. "
                    "Nothing was changed: move that file away."
                )
            if (unit := unit_of(name)) in self._carried:
                kind, owner, *_ = str(unit).split("/")
                what = owner if kind == "runs" else f"--experiment {owner}"
                cure = f"use `gpu-evidence remove {what}`"
                if is_scripts_unit(str(unit)):
                    cure = "run the experiments whose pages use it"
                raise SetupError(
                    f"{self.evidence / name} is {state}. Nothing was published. "
                    f"Restore the file, or {cure}."
                )

    def commit(self) -> None:
        self.refuse_damage()
        files = {
            f"{u}/{name}": file for u, held in self.units.items() for name, file in held.items()
        }
        for name in needed_by(set(map(experiment_of, self.units)), self.sources):
            files[f"{SOURCES}/{name}"] = self.sources[name]
        sums = {name: file.sha256 for name, file in files.items()}
        if self._is_current(sums):
            return
        new = self.scratch / "new"
        new.mkdir()
        for name, file in files.items():
            intact = self._old.get(name) == file.sha256 and name not in self._damage
            self._place(self.evidence / name if intact else file.path, new / name, file, intact)
        write_sums(new, sums | self._write_report(new, sums))
        _flush(new / SUMS)
        swap_in(new, self.evidence)
        _instruct_git(self.evidence)

    def _drop_unused_scripts(self) -> None:
        used = {_scripts_of(self.whole(unit)) for unit in self.units if unit.startswith("pages/")}
        for unit in set(filter(is_scripts_unit, self.units)) - used:
            self.drop(unit)

    def _write_report(self, new: Path, sums: Mapping[str, str]) -> dict[str, str]:
        """Draws the pages whose inputs have changed. Returns the hashes of all."""
        from ..report.site import report_files

        hashes = {}
        for page in report_files(new, sums):
            old, target = self.evidence / page.name, new / page.name
            intact = page.name in self._old and page.name not in self._damage
            if intact and starts_with(old, page.stamp):
                hashes[page.name] = self._old[page.name]
                self._place(old, target, File(old, hashes[page.name]), intact)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(page.render())
                hashes[page.name] = file_hash(target)
                _flush(target)
        return hashes

    def _is_from_a_merge(self, name: str) -> bool:
        """One side's list of hashes lacks the pages and the sources that the other side added."""
        if is_source(name):
            return name.removeprefix(f"{SOURCES}/") in listed_in(self.evidence / SOURCES)
        file = self.evidence / name
        return is_report(name) and file.is_file() and starts_with(file, MAKER)

    def _is_current(self, sums: Mapping[str, str]) -> bool:
        before = {name: sha256 for name, sha256 in self._old.items() if not is_report(name)}
        if self._damage or not self._old or before != sums:
            return False
        if (self.evidence / SUMS).read_bytes().count(b"\n") != len(self._old):
            return False
        return starts_with(self.evidence / REPORT, version())

    def _place(self, source: Path, target: Path, file: File, intact: bool) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if intact:
                return target.hardlink_to(source)
        except OSError:
            pass  # Some file systems have no links.
        shutil.copyfile(source, target)
        if file_hash(target) != file.sha256:
            raise SetupError(f"{source} changed after it was written. Run again with --forceall.")
        return _flush(target)


@contextmanager
def editing(evidence: Path) -> Iterator[Draft]:
    """The draft replaces the folder if the block ends without an error."""
    evidence = evidence.resolve()
    with workspace(evidence) as scratch:
        draft = Draft(evidence, scratch)
        yield draft
        draft.commit()


def _scripts_of(page: Files) -> str | None:
    return scripts_of(page[INDEX].path) if INDEX in page else None


def _instruct_git(evidence: Path) -> None:
    """Git would otherwise rewrite line ends on Windows, and ignore a page's copy of `dist/`."""
    if not any((folder / ".git").exists() for folder in evidence.parents):
        return
    rules = {".gitattributes": b"* -text\n", ".gitignore": b"!*\n.DS_Store\n._*\n/.publishing\n"}
    for name, text in rules.items():
        if not (evidence / name).exists():
            (evidence / name).write_bytes(text)


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
