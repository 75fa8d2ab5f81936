"""Copies the experiments into `sources/`, laid out as their own folder is."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..errors import SetupError
from ..experiment.folder import PRESENTATION, ExperimentFolder, is_hidden, without_line_ends
from ..experiment.site_listing import ignored_in, list_site
from ..paths import BUNDLED_EXPERIMENTS
from ..redaction import without_local_paths
from .documents import write_json
from .draft import File, Files
from .hashes import file_hash, is_plain_path
from .identity import Identity, site_of
from .layout import INTRODUCTION, SOURCE_LIST
from .source_lists import SourceList
from .used_files import unused_files

LARGEST_SOURCE_BYTES = 4 << 20


class SourceCopier:
    """Brings `sources` up to date. New files are written under `scratch`."""

    def __init__(self, evidence: Path, sources: Files, scratch: Path) -> None:
        self._evidence, self._sources, self._scratch = evidence, sources, scratch

    def copy_experiment(self, folder: ExperimentFolder, identities: list[Identity]) -> None:
        """There is an identity for each scale."""
        listed = SourceList()
        for name, file in sorted(self._public_files(folder, identities).items()):
            if problem := self._copy(name, file):
                listed.withheld[name] = problem
            else:
                listed.files[name] = self._sources[name].sha256
        name = folder.name + SOURCE_LIST
        write_json(self._scratch / name, listed)
        self._sources[name] = File(self._scratch / name, file_hash(self._scratch / name))

    def copy_introduction(self, source: Path) -> None:
        """Without its quoted values, which a run fills in only after it has published."""
        from ..report.quote_syntax import without_values
        from ..text import decode

        self._sources.pop(INTRODUCTION, None)
        readme = source / INTRODUCTION
        if readme.is_file() and list(_public([readme], [source])):
            try:
                text = without_values(decode(readme.read_bytes()).replace("\r\n", "\n"))
            except ValueError as error:
                raise SetupError(f"{readme}: {error}") from None
            self._keep(INTRODUCTION, without_local_paths(text).encode())

    def _public_files(
        self, folder: ExperimentFolder, identities: list[Identity]
    ) -> dict[str, Path]:
        reads = {read for identity in identities for read in identity.reads}
        source, named = folder.path.parent, {}
        in_evidence = folder.path.is_relative_to(self._evidence)
        used = folder.files - unused_files(folder, identities)
        for file in (*used, *(folder.path / n for n in PRESENTATION if folder.has(n))):
            if file.is_relative_to(source):
                if in_evidence or not file.is_relative_to(self._evidence):
                    named[file] = folder.relative(file)
            elif file.suffix == ".wgsl" and f"file:{folder.relative(file)}" in reads:
                named[file] = f"{folder.name}.outside/{file.name}"
        # What the code found by other means than a plain `../` string.
        for read in reads:
            if read.startswith("file:") and is_plain_path(name := read.removeprefix("file:")):
                named.setdefault(source / name, name)
        for site in {site_of(identity, folder) for identity in identities if identity.site}:
            for file in list_site(site).private.values():
                named.pop(file, None)
        outside = {file.parent for file in named if not file.is_relative_to(source)}
        files = [file for file, name in named.items() if _can_publish(name) and file.is_file()]
        # A link may lead to any other file of the project, so it counts only if it was read.
        own = folder.path.resolve()
        files = [
            file
            for file in files
            if file.resolve() == file
            or file.resolve().is_relative_to(own)
            or f"file:{named[file]}" in reads
        ]
        return {named[file]: file for file in _public(files, [folder.path, source, *outside])}

    def _copy(self, name: str, file: Path) -> str:
        """Returns why it cannot be published, if so."""
        if file.stat().st_size > LARGEST_SOURCE_BYTES:
            return f"it has more than {LARGEST_SOURCE_BYTES >> 20} MiB"
        content, text = file.read_bytes(), ""
        with suppress(UnicodeError):
            text = content.decode()
            content = without_line_ends(content)
        if self._holds(name, content):
            return ""
        if without_local_paths(text) != text:
            return "it names an absolute path"
        self._keep(name, content)
        return ""

    def _holds(self, name: str, content: bytes) -> bool:
        held = self._sources.get(name)
        return held is not None and held.sha256 == hashlib.sha256(content).hexdigest()

    def _keep(self, name: str, content: bytes) -> None:
        sha256 = hashlib.sha256(content).hexdigest()
        (self._scratch / sha256).write_bytes(content)
        self._sources[name] = File(self._scratch / sha256, sha256)


def _can_publish(name: str) -> bool:
    hidden = any(map(is_hidden, PurePosixPath(name).parts))
    return name.isprintable() and is_plain_path(name) and not hidden and name != INTRODUCTION


def _public(files: list[Path], homes: list[Path]) -> Iterator[Path]:
    """Not those that git ignores, or that a link leads to a hidden place or out of `homes`."""
    by_home: dict[Path, dict[Path, Path]] = {home.resolve(): {} for home in homes}
    for file in files:
        real = file.resolve()
        home = next((home for home in by_home if real.is_relative_to(home)), None)
        if home and not any(map(is_hidden, real.relative_to(home).parts)):
            by_home[home][file] = real
    for home, reals in by_home.items():
        # The bundled ones are public, though git ignores the environment that they are in.
        if not reals or home.is_relative_to(BUNDLED_EXPERIMENTS.resolve()):
            yield from reals
            continue
        ignored = ignored_in(home, {real.relative_to(home).parts[0] for real in reals.values()})
        for file, real in reals.items():
            if ignored.isdisjoint((file, *file.parents, real, *real.parents)):
                yield file
