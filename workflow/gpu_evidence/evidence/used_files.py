"""Tells the files that an experiment uses from those that only lie in its folder."""

import re
from collections.abc import Collection
from pathlib import Path

from ..experiment.folder import PRESENTATION, ExperimentFolder
from .identity import Identity, site_of

_FOUND_BY_NAME = (
    "experiment.py", "walkthrough.py", "cpu.py", "peers.py", "__init__.py", "baselines",
    *PRESENTATION,
)  # fmt: skip


def unused_files(folder: ExperimentFolder, identities: list[Identity]) -> set[Path]:
    """What a judge reads is not on record, so a file counts as used if used code names it."""
    reads = {read for identity in identities for read in identity.reads}
    sites = [site_of(identity, folder) for identity in identities if identity.site]
    unused = {
        file
        for file in folder.files
        if file.is_relative_to(folder.path)
        and file.relative_to(folder.path).parts[0] not in _FOUND_BY_NAME
        and file.suffix != ".wgsl"
        and not any(map(file.is_relative_to, sites))
        and not _was_read(folder.relative(file), reads)
    }
    readme = folder.path / "README.md"
    text = " ".join(re.findall(r"\]\(.*?\)", _text(readme))) if readme.is_file() else ""
    used = folder.files - unused
    while used:
        text += "\n".join(_text(file) for file in used if file.suffix == ".py")
        used = {file for file in unused if _is_named(file.relative_to(folder.path), text)}
        unused -= used
    return unused


def _was_read(name: str, reads: Collection[str]) -> bool:
    ways = (f"file:{name}", f"exists:{name}", f"listing:{name.rpartition('/')[0]}")
    return any(way in reads for way in ways)


def _is_named(file: Path, text: str) -> bool:
    """By itself, as a module, by its folder, or by a pattern such as `*.npy` or `{size}.npy`."""
    ways = [rf"(?<![\w.-]){re.escape(file.name)}(?!\w)"]
    ways += [rf"""["'/(]{re.escape(folder)}["'/)]""" for folder in file.parts[:-1]]
    if file.suffix == ".py":
        module = re.escape(file.parent.name if file.stem == "__init__" else file.stem)
        ways.append(rf"\b(from|import) (\([^)]*|.*)\b{module}\b")
    elif file.suffix:
        ways.append(rf"""[*}}"']{re.escape(file.suffix)}["']""")
    return bool(re.search("|".join(ways), text))


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""
