"""`identity.json`: what a stored reference and its page were made from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct, field

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from ..experiment.inputs import hash_today
from ..experiment.readme import read_readme
from ..experiment.slicing import program_code
from ..paths import BUNDLED_EXPERIMENTS
from .documents import read_json
from .format1 import format1_hashes
from .hashes import digest, file_hash, files_in
from .layout import ARRAYS, IDENTITY, SUMMARY, reference_unit
from .summary import Summary

_BUNDLED, _ELSEWHERE = "<bundled>", "<elsewhere>"


class Identity(Struct, kw_only=True):
    """A recipe is a hash of the code that can shape something, and of the data that it read."""

    format: Literal[2] = 2
    program: str
    """The digest of what the GPU is asked to do."""
    arrays: str
    recipe: str
    reference_recipe: str
    sources: str
    """The name that runs go by: `recipe`, unless the same recipe once gave another result."""
    code: str
    reads: list[str]
    site: str = ""
    """The folder of an existing page, from the folder of experiments."""
    loaded: list[str] = field(default_factory=list)
    """The page's files that are published only because a run loaded them."""
    files: str
    """The hash of all the experiment's files, judges and prose included."""
    library: str
    numpy: str
    source: str = ""
    """Which folder of experiments it came from, without an absolute path."""


@dataclass(frozen=True)
class StoredReference:
    """A reference and its page, in the evidence or in a build."""

    arrays: Path
    arrays_hash: str
    page: Mapping[str, Path]
    identity: Identity | None
    """Format 1 has none."""
    sources: str

    @classmethod
    def of(cls, files: Mapping[str, Path], page: Mapping[str, Path]) -> Self:
        arrays = files[ARRAYS]
        if IDENTITY not in files:
            if SUMMARY not in files:
                raise SetupError(f"{arrays.parent} lacks {SUMMARY}")
            return cls(
                arrays, file_hash(arrays), page, None, read_json(files[SUMMARY], Summary).sources
            )
        identity = read_json(files[IDENTITY], Identity)
        return cls(arrays, file_hash(arrays), page, identity, identity.sources)

    @classmethod
    def at(cls, folder: Path, page: Path) -> Self | None:
        """None if it is missing or damaged."""
        try:
            files = {file.name: file for file in folder.iterdir()}
            found = cls.of(files, {name: page / name for name in files_in(page)})
        except (SetupError, OSError, KeyError):
            return None
        return None if found.identity and found.identity.arrays != found.arrays_hash else found

    @property
    def hash(self) -> str:
        return digest(self.arrays_hash, self.sources, self.identity and self.identity.program)

    def is_from(self, folder: ExperimentFolder) -> bool:
        """Whether that can be told from today's files, without running any of them."""
        if not (identity := self.identity):
            return self.sources in format1_hashes(folder)
        code = identity.code if identity.files == folder.everything else program_code(folder).hash
        return hash_today(code, identity.reads, folder) == identity.recipe

    def stands_for(self, other: "StoredReference") -> bool:
        """Whether a new build of the other's sources might keep this one in its place."""
        ours, theirs = self.identity, other.identity
        if not ours or not theirs:
            return self.arrays_hash != other.arrays_hash
        if ours.recipe == theirs.recipe:
            return self.hash != other.hash
        return ours.reference_recipe == theirs.reference_recipe and ours.arrays != theirs.arrays


def site_of(identity: Identity, folder: ExperimentFolder) -> Path:
    return Path(os.path.normpath(folder.path.parent / identity.site))


def source_name(evidence: Path, folder: ExperimentFolder) -> str:
    source, project = folder.path.parent, evidence.resolve().parent
    if source == BUNDLED_EXPERIMENTS.resolve():
        return _BUNDLED
    if source.is_relative_to(project):
        return source.relative_to(project).as_posix()
    same_drive = source.anchor == project.anchor
    return _ELSEWHERE + digest(os.path.relpath(source, project) if same_drive else "")[:8]


def is_namesake(evidence: Path, folder: ExperimentFolder) -> bool:
    """Whether the evidence holds another experiment under this one's name."""
    units = (evidence / reference_unit(folder.name, scale) for scale in ("quick", "full"))
    return any(_is_another(evidence, unit, folder) for unit in units if (unit / SUMMARY).exists())


def refuse_namesake(evidence: Path, folder: ExperimentFolder) -> None:
    if is_namesake(evidence, folder):
        raise SetupError(
            f"{evidence} holds another experiment named {folder.name}, from another folder of "
            "experiments, and its runs would be lost. Name that folder as the source (was "
            f"`source=.` forgotten?), or choose other evidence. If {folder.name} has only moved, "
            "run it once unedited. To give its runs up, use "
            f"`gpu-evidence remove --experiment {folder.name}`."
        )


def _is_another(evidence: Path, unit: Path, folder: ExperimentFolder) -> bool:
    here = source_name(evidence, folder)
    try:
        if (unit / IDENTITY).exists():
            identity = read_json(unit / IDENTITY, Identity)
            if identity.source == here or identity.files == folder.everything:
                return False
            there = identity.source
        elif read_json(unit / SUMMARY, Summary).sources in format1_hashes(folder):
            return False
        else:
            return here == _BUNDLED and not _reads_alike(unit, folder)
    except SetupError:
        return False  # Publishing deals with damage.
    if here == _BUNDLED or there.startswith(_ELSEWHERE):
        return True
    still_there = (evidence.resolve().parent / there / folder.name / "experiment.py").exists()
    return still_there or not _reads_alike(unit, folder)


def _reads_alike(unit: Path, folder: ExperimentFolder) -> bool:
    """Two experiments of one name may well share a title too, but hardly a question."""
    stored, ours = read_readme(unit, folder.name), read_readme(folder.path, folder.name)
    return stored.question == ours.question or folder.name != stored.title == ours.title
