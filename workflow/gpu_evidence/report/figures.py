"""An experiment's figures as rows of a table, beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..evidence.published import PublishedFigure, read_published
from ..evidence.stored import Stored
from .formatting import number
from .targets import who

_MOST_VALUES, _MOST_ROWS = 64, 200


class Found(NamedTuple):
    """One value of a figure, and who came to it."""

    parts: list[tuple[str, str]]
    """A dictionary's entries by their paths. Anything else is one part without a name."""
    finders: str
    matches: bool | None


@dataclass(frozen=True)
class FigureRow:
    id: str
    meaning: str
    published: PublishedFigure | None
    found: list[Found]
    more: list[Stored]
    """Who came to other values of a large figure, which only their summaries show."""

    @property
    def is_published(self) -> bool:
        return self.published is not None

    @property
    def published_parts(self) -> list[tuple[str, str]]:
        return parts_of(self.published.value, 10) if self.published else []


def figure_rows(current: list[Stored], reference: Stored) -> list[FigureRow]:
    """`current` has the references first, and then the run whose values matter most."""
    published = {figure.id: figure for figure in read_published(reference.folder)}
    finders: dict[str, list[Stored]] = {name: [] for name in published}
    inherited = {item.summary.scale: item.summary.figures for item in current if not item.is_run}
    for item in current:
        for name, value in item.summary.figures.items():
            # Every run repeats the reference's figures, which is no second opinion.
            is_own = not item.is_run or inherited.get(item.summary.scale, {}).get(name) != value
            if is_own and not _is_empty(value):
                finders.setdefault(name, []).append(item)
    return [_row(name, published.get(name), items) for name, items in finders.items()]


def parts_of(value: Any, digits: int) -> list[tuple[str, str]]:
    parts = list(_parts("", value, digits))
    if len(parts) > _MOST_ROWS:
        parts[_MOST_ROWS:] = [("", f"and {len(parts) - _MOST_ROWS:,} more in summary.json")]
    return parts


def _row(name: str, published: PublishedFigure | None, items: list[Stored]) -> FigureRow:
    alike: dict[tuple[tuple[tuple[str, str], ...], bool | None], list[Stored]] = {}
    for item in items:
        checks = (check for check in item.summary.checks if check.name == f"published/{name}")
        matches = next((check.passed for check in checks), None)
        is_compared = published is not None and published.allowed is not None
        value = item.summary.figures[name]
        if published and isinstance(value, dict) and isinstance(published.value, dict):
            # In the published order, so that like stands beside like.
            value = {key: value[key] for key in published.value if key in value} | value
        parts = parts_of(value, 10 if is_compared else 4)
        alike.setdefault((tuple(parts), matches), []).append(item)
    found, more = list[Found](), list[Stored]()
    for (shown, matches), some in alike.items():
        if found and len(shown) > 2 and matches is not False:
            more += some
        else:
            found.append(Found(list(shown), who(some, items), matches))
    meanings = (item.summary.meanings.get(name) for item in items)
    meaning = published.meaning if published else next(filter(None, meanings), "")
    return FigureRow(name, meaning, published, found, more)


def _parts(path: str, value: Any, digits: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            # A table of tables is read row by row.
            if isinstance(item, dict) and not any(isinstance(v, dict) for v in item.values()):
                cells = (f"{name} {_text(cell, digits)}" for name, cell in item.items())
                yield f"{path} {key}".strip(), " · ".join(cells)
            else:
                yield from _parts(f"{path} {key}".strip(), item, digits)
    else:
        yield path, _text(value, digits)


def _text(value: Any, digits: int) -> str:
    if not isinstance(value, list):
        return number(value, digits)
    if len(value) > _MOST_VALUES:
        return f"{len(value):,} values, in summary.json"
    texts = (f"({_text(v, digits)})" if isinstance(v, list) else _text(v, digits) for v in value)
    return ", ".join(texts)


def _is_empty(value: Any) -> bool:
    """As the times of a backend that takes none."""
    return all(map(_is_empty, value.values())) if isinstance(value, dict) else value is None
