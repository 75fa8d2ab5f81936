"""What the report says about one experiment, arranged for the templates."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from ..evidence.stored import Stored
from ..evidence.summary import CheckResult, ControlResult, PictureFile, Remark
from ..experiment.readme import Readme, read_readme
from .comparisons import Comparison, comparisons_in, is_timing_plot, main_comparisons
from .failures import failures_in
from .figures import FigureRow, figure_rows
from .formatting import outcome
from .listings import Listings
from .targets import is_on_a_gpu, target_name, who

_END_OF_SENTENCE = re.compile(r"(?<=[.!?]) (?=[A-Z\d])")


class Shown(NamedTuple):
    item: Stored
    picture: PictureFile


class CheckRow(NamedTuple):
    check: CheckResult
    results: list[tuple[CheckResult, Stored, str]]
    """Each distinct one, with a target that has it and the names of all that do."""


@dataclass(frozen=True)
class Chapter:
    name: str
    stored: list[Stored]
    """References first."""
    code: Listings

    @cached_property
    def readme(self) -> Readme:
        return read_readme(self.stored[0].folder, self.name)

    @cached_property
    def runs(self) -> list[Stored]:
        """First the one that says most about a real GPU."""
        return sorted((item for item in self.stored if item.is_run), key=_weight, reverse=True)

    @cached_property
    def references(self) -> list[Stored]:
        return [item for item in self.stored if not item.is_run]

    @cached_property
    def judged(self) -> list[Stored]:
        items = (*self.references, *self.runs)
        return [item for item in items if item.summary.verdict in ("pass", "fail")]

    @cached_property
    def passed(self) -> list[Stored]:
        return [run for run in self.runs if run.summary.verdict == "pass"]

    @cached_property
    def failed(self) -> list[Stored]:
        return [item for item in self.judged if item.summary.verdict == "fail"]

    @cached_property
    def failed_before(self) -> list[Stored]:
        return [item for item in self.stored if item.summary.failed_before]

    def failures(self, most: int | None = None) -> list[list[Stored]]:
        """Targets stand together if their failures, or the first `most`, are the same."""
        groups: dict[object, list[Stored]] = {}
        for item in self.failed:
            same = tuple(failure[:3] for failure in failures_in(item.summary)[:most])
            groups.setdefault(same, []).append(item)
        return list(groups.values())

    @cached_property
    def answer(self) -> Stored | None:
        """While one target fails, what the others say is no answer."""
        if self.failed or self.failed_before or not self.passed:
            return None
        plain = [run for run in self.passed if not run.record.made_by.study]
        references = [item for item in self.references if item.summary.verdict == "pass"]
        return next((i for i in (*plain, *self.passed, *references) if i.summary.answer), None)

    @property
    def plain_answer(self) -> str:
        """For a judge that words none. Its question may be about speed, which no check answers."""
        if not self.timed:
            return "Every check holds."
        first, *others = comparisons_in(self.timed[0].summary)
        where = f"With {target_name(self.timed[0])}" + (f", in {first.name}" if others else "")
        return f"Every check holds. {where}: {first.headline} {first.timings[0].note}".rstrip()

    @cached_property
    def studies(self) -> list[Stored]:
        """Of each kind the weightiest, if it adds to the answer."""
        kinds: dict[str, Stored] = {}
        for run in self.passed if self.answer else []:
            if run.record.made_by.study and run.summary.answer and run != self.answer:
                kinds.setdefault(run.record.backend, run)
        return list(kinds.values())

    def other_answers(self) -> list[tuple[str, str]]:
        """By who says them, the sentences that the answer lacks."""
        shown = [self.answer, *self.studies] if self.answer else []
        said = {s for item in shown for s in _END_OF_SENTENCE.split(item.summary.answer)}
        others: dict[str, list[Stored]] = {}
        for run in self.passed:
            new = [s for s in _END_OF_SENTENCE.split(run.summary.answer) if s and s not in said]
            if new:
                others.setdefault(" ".join(new), []).append(run)
        return [(who(runs, self.runs), text) for text, runs in others.items()]

    @cached_property
    def pictures(self) -> list[Shown]:
        """The reference's and the weightiest run's. Those of one name stand side by side."""
        drawn = (run for run in self.passed if _drawings(run))
        items = [*self.references[:1], *filter(None, [next(drawn, None)])]
        shown = [Shown(item, picture) for item in items for picture in _drawings(item)]
        names = [each.picture.file for each in shown]
        return sorted(shown, key=lambda each: names.index(each.picture.file))

    @property
    def cover(self) -> Shown | None:
        for item in self.failed:
            for failure in failures_in(item.summary):
                if failure.pictures:
                    return Shown(item, failure.pictures[0])
        on_gpus = filter(is_on_a_gpu, self.passed)
        plots = (Shown(run, picture) for run in on_gpus for picture in run.summary.pictures)
        return next(iter(self.pictures), None) or next(plots, None)

    @cached_property
    def timed(self) -> list[Stored]:
        return [item for item in self.judged if item.summary.timings and item.is_run] + [
            item for item in self.references[:1] if item.summary.timings
        ]

    def main_timings(self) -> list[tuple[Stored, list[Comparison]]]:
        """Of the run that says most about a GPU, and of the studies that add to its answer."""
        answering = [item for item in (self.answer, *self.studies) if item and item in self.timed]
        first = [] if self.answer in self.timed else self.timed[:1]
        items = first + [item for item in answering if item not in first]
        return [(item, main_comparisons(item.summary)) for item in items]

    @cached_property
    def check_tables(self) -> list[tuple[str, list[CheckRow]]]:
        """Targets that face the same checks share a table."""
        return [(title, _check_rows(items)) for title, items in self._alike().items()]

    def control_rows(self) -> list[tuple[ControlResult, list[Stored], list[Stored]]]:
        """Each with who caught it, and who did not. `rejected_by` holds for all who did."""
        rows: dict[tuple[str, str], tuple[ControlResult, list[Stored], list[Stored]]] = {}
        for item in self.judged:
            for control in item.summary.controls:
                key = control.name, control.bug
                shown, caught, missed = rows.get(key, (control, [], []))
                if control.caught:
                    before = shown.rejected_by if caught else control.rejected_by
                    common = [name for name in before if name in control.rejected_by]
                    shown = replace(control, rejected_by=common)
                (caught if control.caught else missed).append(item)
                rows[key] = shown, caught, missed
        return list(rows.values())

    def remarks(self) -> list[tuple[Remark, Stored, str]]:
        makers: dict[Remark, list[Stored]] = {}
        for item in self.stored:
            skipped = item.summary.skipped.items()
            cases = (Remark("not run", f"the optional case {n} {why}") for n, why in skipped)
            for remark in (*cases, *item.summary.remarks):
                makers.setdefault(remark, []).append(item)
        return [(remark, items[0], who(items, self.runs)) for remark, items in makers.items()]

    def figures(self) -> list[FigureRow]:
        return figure_rows(self.judged, self.stored[0])

    def _alike(self) -> dict[str, list[Stored]]:
        groups: dict[str, list[Stored]] = {}
        for item in (*self.runs, *self.references):
            if item in self.judged and item.summary.checks:
                groups.setdefault(_title_of_checks(item), []).append(item)
        return groups


def _title_of_checks(item: Stored) -> str:
    if not item.is_run or item.record.made_by.study:
        return f"Checks of {target_name(item)}"
    return "Checks of the full-scale runs" if item.record.scale == "full" else "Checks of each run"


def _check_rows(items: list[Stored]) -> list[CheckRow]:
    results: dict[str, dict[tuple[bool, str], list[tuple[CheckResult, Stored]]]] = {}
    for item in items:
        for check in item.summary.checks:
            kind, _, figure = check.name.partition("/")
            if check.passed and kind == "published" and figure in item.summary.figures:
                continue  # The figures show these.
            alike = results.setdefault(check.name, {})
            alike.setdefault((check.passed, outcome(check)), []).append((check, item))
    rows, names = [], {tuple(items): ""}
    for alike in results.values():
        shown = []
        for pairs in alike.values():
            if (some := tuple(item for _, item in pairs)) not in names:
                names[some] = who(some, items)
            shown.append((*pairs[0], names[some]))
        shown.sort(key=lambda result: result[0].passed)
        rows.append(CheckRow(shown[0][0], shown))
    return sorted(rows, key=lambda row: row.check.passed)


def _drawings(item: Stored) -> list[PictureFile]:
    return [picture for picture in item.summary.pictures if not is_timing_plot(picture)]


def _weight(run: Stored) -> tuple[bool, ...]:
    record, backend = run.record, run.record.made_by
    return (
        is_on_a_gpu(run),
        not backend.study,
        record.scale == "full",
        backend.takes_times,
        record.clock == "fine",
        # A browser shows all that a visitor gets; at full scale only the speed is at stake.
        backend.is_browser == (record.scale == "quick"),
    )
