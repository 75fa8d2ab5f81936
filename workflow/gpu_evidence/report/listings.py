"""The files that an experiment ran: which are shown, and what its messages point to."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from markupsafe import Markup

from ..evidence.layout import SOURCES
from ..evidence.source_lists import SourceList, source_list
from ..evidence.stored import Stored
from ..experiment.places import quoted_line
from .code import highlighted, is_code, is_shader, places_in, read_code
from .failures import Failure, failures_in

# Anything longer is a bundle or a table, which nobody reads.
_LONGEST_CODE_BYTES = 100_000
_COVER_LINES = 11


@dataclass(frozen=True)
class Listings:
    name: str
    stored: list[Stored]
    evidence: Path
    sums: Mapping[str, str]

    @cached_property
    def sources(self) -> SourceList:
        return source_list(self.evidence, self.sums, self.name)

    def files_of(self, item: Stored) -> dict[str, str]:
        """By the names that its messages use, the paths of the files that it ran."""
        if item.summary.verdict == "outdated":
            return {}
        return self._source_names | self._shaders_by_run.get(item.unit, {})

    @cached_property
    def highlighted(self) -> set[str]:
        """The paths of its code, and of any other file that a message points into."""
        paths = {path for item in self.stored for path in self.files_of(item).values()}
        paths |= set(self._source_names.values())
        sizes = {path: (self.evidence / path).stat().st_size for path in filter(is_code, paths)}
        shown = {path for path, size in sizes.items() if size <= _LONGEST_CODE_BYTES}
        for item in self.stored:
            files, messages = self.files_of(item), "\n".join(_messages(item))
            shown.update(files[place["file"]] for place in places_in(messages, files))
        return shown

    @cached_property
    def recorded_shaders(self) -> list[str]:
        """Those of a replayed page, each once."""
        paths = sorted(path for path in self.highlighted if path.startswith("runs/"))
        return list({self.sums[path]: path for path in paths}.values())

    def links(self, shown: Collection[str]) -> dict[str, str]:
        """Where its README's links to its files lead. `shown` are the highlighted ones."""
        links = {}
        for name in self.sources.files:
            address = f"{SOURCES}/{quote(name)}"
            relative = posixpath.relpath(name, self.name)
            links[relative] = f"{address}.html" if name in shown else f"../{address}"
        return links

    def first_function(self) -> list[Markup]:
        """Of its first shader, for a card that has no picture."""
        paths = sorted(
            filter(is_shader, self.highlighted), key=lambda p: (f"/{self.name}/" not in p, p)
        )
        text = read_code(self.evidence / paths[0]) if paths else ""
        start = re.search(r"^(@compute|@vertex|@fragment|fn )", text, re.MULTILINE)
        lines = text[start.start() if start else 0 :].split("\n")[:_COVER_LINES]
        return highlighted(".wgsl", "\n".join(line[:80] for line in lines)) if text else []

    def line_named_by(self, failure: Failure, item: Stored) -> Markup:
        """The line of a shader that a hazard or a compiler's error is in, unless it quotes that."""
        files = self.files_of(item)
        place = next(places_in(f"{failure.name}\n{failure.detail}", files), None)
        if not place or not is_shader(path := files[place["file"]]):
            return Markup()
        line = quoted_line((self.evidence / path).read_bytes(), int(place["line"]))
        return Markup() if line in failure.detail else highlighted(path, line)[0]

    @cached_property
    def _source_names(self) -> dict[str, str]:
        names = {name: f"{SOURCES}/{name}" for name in self.sources.files}
        for own in (f"{self.name}.outside/", f"{self.name}/"):
            names |= {n.removeprefix(own): path for n, path in names.items() if n.startswith(own)}
        return names

    @cached_property
    def _shaders_by_run(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        shaders = [path for path in self.sums if is_shader(path)]
        for run in self.stored:
            for path in shaders:
                if path.startswith(f"{run.unit}/"):
                    names = (path.removeprefix(f"{run.unit}/"), PurePosixPath(path).name)
                    found.setdefault(run.unit, {}).update(dict.fromkeys(names, path))
        return found


def _messages(item: Stored) -> Iterator[str]:
    for failure in failures_in(item.summary):
        yield from (failure.name, failure.detail, failure.place)
    yield from map(str, item.summary.remarks)
