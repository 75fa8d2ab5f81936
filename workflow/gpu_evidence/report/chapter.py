"""One experiment's part of the report, arranged for the template."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from ..evidence.published import PublishedFigure, read_published
from ..evidence.stored import Stored
from ..evidence.summary import CheckResult, ControlResult
from ..experiment.readme import Readme, read_readme

Row = TypeVar("Row", CheckResult, ControlResult)


@dataclass(frozen=True)
class Chapter:
    name: str
    stored: list[Stored]
    """References first."""

    @cached_property
    def readme(self) -> Readme:
        return read_readme(self.stored[0].folder, self.name)

    @cached_property
    def current(self) -> list[Stored]:
        return [item for item in self.stored if item.summary.verdict != "outdated"]

    @property
    def failed(self) -> list[Stored]:
        return [item for item in self.stored if item.summary.verdict == "fail"]

    @cached_property
    def ranked(self) -> list[Stored]:
        """The passing runs; first the one that says most about a real GPU."""
        runs = [item for item in self.current if item.is_run and item.summary.verdict == "pass"]
        return sorted(runs, key=_weight, reverse=True)

    @property
    def showcase(self) -> Stored | None:
        return next(iter(self.ranked), None)

    @property
    def illustrated(self) -> list[Stored]:
        """The reference, and the weightiest run that has pictures."""
        drawn = [r for r in self.ranked if any(p.file.endswith(".png") for p in r.summary.pictures)]
        references = [item for item in self.current if not item.is_run]
        return references[:1] + drawn[:1]

    @property
    def answer(self) -> Stored | None:
        candidates = [self.showcase, *self.current] if self.showcase else []
        answered = (item for item in candidates if item.summary.answer)
        return next((item for item in answered if item.summary.verdict == "pass"), None)

    def checks(self) -> list[tuple[list[Stored], dict[str, dict[str, CheckResult]]]]:
        return self._tables(lambda item: item.summary.checks)

    def controls(self) -> list[tuple[list[Stored], dict[str, dict[str, ControlResult]]]]:
        return self._tables(lambda item: item.summary.controls)

    def figures(self) -> list[tuple[str, PublishedFigure | None, list[tuple[Any, list[str]]]]]:
        """Per id: the published figure, and each distinct value of ours with who found it."""
        published = {figure.id: figure for figure in read_published(self.stored[0].folder)}
        ours: dict[str, dict[str, tuple[Any, list[str]]]] = {name: {} for name in published}
        for item in self.current:
            for name, value in item.summary.figures.items():
                finders = ours.setdefault(name, {}).setdefault(repr(value), (value, []))[1]
                # Every run inherits the reference's figures, which is no second opinion.
                if "reference" not in finders[:1] and "reference-full" not in finders[:1]:
                    finders.append(item.target)
        return [(name, published.get(name), list(found.values())) for name, found in ours.items()]

    def _tables(
        self, rows_of: Callable[[Stored], Iterable[Row]]
    ) -> list[tuple[list[Stored], dict[str, dict[str, Row]]]]:
        """Targets that face the same checks stand side by side."""
        groups: dict[object, list[Stored]] = {}
        for item in self.current:
            backend = item.record.backend if item.is_run else "reference"
            kind = "gpu" if backend in ("chrome", "browser", "wgpu") else backend
            groups.setdefault((kind, item.summary.scale), []).append(item)
        tables = []
        for columns in groups.values():
            rows: dict[str, dict[str, Row]] = {}
            for item in columns:
                for row in rows_of(item):
                    rows.setdefault(row.name, {})[item.target] = row
            tables += [(columns, rows)] if rows else []
        return tables


def _weight(run: Stored) -> tuple[bool, ...]:
    record = run.record
    on_gpu = not record.adapter.software and record.backend != "cpu"
    shown = (record.backend != "cpu", record.scale == "full", bool(run.summary.answer))
    return (
        on_gpu,
        *shown,
        record.backend == "peers",
        record.made_by.takes_times,
        record.clock == "fine",
    )
