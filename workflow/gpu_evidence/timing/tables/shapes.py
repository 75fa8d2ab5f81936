"""From cells to conditions: a wide table has a column a variant, a long one a row a sample."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import unknown
from ..estimate import Times
from ..units import NANOSECONDS_IN
from .cells import Cells
from .headings import Heading
from .labels import check_runs, read_names, refuse_summary_rows
from .layout import Layout
from .model import LONGEST_NS, ONLY_CONDITION, Choices, Condition
from .numerals import parse_numbers

Rows = NDArray[np.intp]
_FIXED_ORDER = "The order never changes, so its effect is inside the ratio."


def wide_conditions(cells: Cells, layout: Layout, choices: Choices) -> list[Condition]:
    labels = _condition_labels(cells, layout)
    if layout.run and layout.declares_pairs:
        check_runs(cells.column(layout.run), labels)
    ns = _nanoseconds(cells, layout, choices)
    names = [heading.name for heading in layout.measures]
    if len(set(names)) < len(names) or "" in names:
        names = [heading.column for heading in layout.measures]
    conditions = []
    for name, rows in _groups(labels, len(ns)).items():
        own = ns[rows]
        missing = np.isnan(own)
        # Series of unequal length end early. A gap further up is a pair that lost a half.
        gaps = missing.copy()
        if choices.unpaired:
            gaps[:] = missing.all(axis=0)
        elif not layout.declares_pairs:
            gaps[1:] &= ~np.logical_and.accumulate(missing[::-1])[::-1][1:]
        if gaps.any():
            row, column = np.argwhere(gaps)[0]
            raise ValueError(
                f"line {cells.rows.index[rows[row]]} has no {layout.measures[column].column}; no "
                "row is dropped or guessed. If the rows are not pairs, use --unpaired."
            )
        times = {variant: own[~missing[:, at], at] for at, variant in enumerate(names)}
        paired = not (choices.unpaired or missing.any())
        notes = [
            f"Rows that differ in {column} are pooled. To part them, use --condition {column!r}."
            for column in _splitting_columns(cells, layout, rows)
        ]
        if layout.order and cells.column(layout.order).iloc[rows].nunique() == 1:
            notes.append(_FIXED_ORDER)
        quantity = _quantity(layout.measures)
        conditions.append(Condition(name, times, paired, quantity, choices.rates, notes=notes))
    return conditions


def long_conditions(cells: Cells, layout: Layout, choices: Choices) -> list[Condition]:
    assert layout.variant
    refuse_summary_rows(cells.column(layout.variant))
    labels, variants = _condition_labels(cells, layout), read_names(cells.column(layout.variant))
    if layout.run:
        check_runs(cells.column(layout.run), [*labels, variants])
    ns = _nanoseconds(cells, layout, choices)[:, 0]
    if (missing := np.isnan(ns)).any():
        line, column = cells.rows.index[missing][0], layout.measures[0].column
        raise ValueError(f"line {line} has no {column}; no row is dropped or guessed")
    conditions = []
    for name, rows in _groups(labels, len(ns)).items():
        arms = {k: rows[own] for k, own in _groups([variants.iloc[rows]], len(rows)).items()}
        # Numbered runs that never repeat are one series, whatever else is noted beside them.
        splitting = [c for own in arms.values() for c in _splitting_columns(cells, layout, own)]
        if splitting and not layout.run:
            raise ValueError(
                f"one variant's rows differ in {splitting[0]}. If that changes the work, use "
                f"--condition {splitting[0]!r}, and otherwise --ignore {splitting[0]!r}."
            )
        notes = [f"Rows that differ in {column} are pooled." for column in dict.fromkeys(splitting)]
        pairs = None if choices.unpaired else _paired_rows(cells, layout, arms)
        times = {variant: ns[own] for variant, own in (pairs or arms).items()}
        quantity = _quantity(layout.measures)
        conditions.append(Condition(name, times, bool(pairs), quantity, choices.rates, notes=notes))
    return conditions


def _paired_rows(cells: Cells, layout: Layout, arms: dict[str, Rows]) -> dict[str, Rows] | None:
    """Equal run numbers make a pair if the column says so, or if the variants took turns."""
    if not layout.run:
        return None
    runs = cells.column(layout.run).to_numpy()
    first = pd.Index(runs[next(iter(arms.values()))], dtype=object)
    pairs = {}
    for variant, rows in arms.items():
        places = first.get_indexer(pd.Index(runs[rows], dtype=object))
        if len(rows) == len(first) and places.min() >= 0:
            pairs[variant] = rows[np.argsort(places)]
        elif layout.declares_pairs:
            raise ValueError(
                f"{variant} and {next(iter(arms))} do not have the same values of {layout.run}; "
                "no row is dropped or guessed. If the rows are not pairs, use --unpaired."
            )
        else:
            return None
    rounds = np.array(list(pairs.values()))
    took_turns = (rounds.max(axis=0)[:-1] < rounds.min(axis=0)[1:]).all()
    return pairs if layout.declares_pairs or took_turns else None


def _condition_labels(cells: Cells, layout: Layout) -> "list[pd.Series[str]]":
    for at, name in enumerate(cells.rows.columns):
        if name in ("", layout.run, layout.order, *layout.conditions, *layout.others):
            refuse_summary_rows(cells.rows.iloc[:, at])
    return [read_names(cells.column(name)) for name in layout.conditions]


def _groups(labels: "list[pd.Series[str]]", count: int) -> dict[str, Rows]:
    """The positions of each label's rows, in the file's order."""
    if not labels:
        return {ONLY_CONDITION: np.arange(count)}
    joined = labels[0]
    for more in labels[1:]:
        joined = joined + ", " + more
    codes, names = pd.factorize(joined)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names, rows, strict=True))


def _splitting_columns(cells: Cells, layout: Layout, rows: Rows) -> list[str]:
    """The columns without a role that sort these rows into a few groups, as a size would."""
    unique = [name for name in layout.others if layout.others.count(name) == 1]
    return [name for name in unique if 1 < cells.column(name).iloc[rows].nunique() <= len(rows) / 3]


def _nanoseconds(cells: Cells, layout: Layout, choices: Choices) -> Times:
    """A column for each measure, with NaN for an empty cell."""
    texts = pd.DataFrame({h.column: cells.column(h.column) for h in layout.measures})
    numbers = parse_numbers(texts, cells.separator, choices.decimal)
    ns = np.empty_like(numbers)
    for at, heading in enumerate(layout.measures):
        scale = _scale(cells, layout, heading, choices)
        with np.errstate(divide="ignore", over="ignore"):
            # 0.065536 ms is 65,536 ns, not a float's width beside it.
            own = scale / numbers[:, at] if choices.rates else np.round(numbers[:, at] * scale, 6)
        if (wrong := (own < 0) | (own > LONGEST_NS) | np.isinf(numbers[:, at])).any():
            line, value = texts.index[wrong][0], texts[heading.column][wrong].iloc[0]
            what = "rate" if choices.rates else "duration"
            raise ValueError(f"line {line}: {value} in {heading.column} cannot be a {what}")
        ns[:, at] = own
    above, last = numbers[:-1], numbers[-1]
    is_total = np.allclose(last, np.nansum(above, axis=0), rtol=1e-3, atol=0)
    if is_total and len(above) > 3 and (last > 3 * np.nan_to_num(above).max(axis=0)).all():
        raise ValueError(f"line {texts.index[-1]} is the sum of the rows above; remove it")
    return ns


def _scale(cells: Cells, layout: Layout, heading: Heading, choices: Choices) -> float | Times:
    if heading.unit or choices.rates:
        return NANOSECONDS_IN[heading.unit or "s"]
    if layout.unit and (layout.variant or not choices.unit):
        units = cells.column(layout.unit).str.strip()
        scales = units.map(NANOSECONDS_IN)
        if (strange := scales.isna()).any():
            wrong = unknown("unit of time", units[strange].iloc[0], ("ns", "us", "ms", "s"))
            raise ValueError(f"line {strange.idxmax()}: {wrong}")
        return np.asarray(scales, np.float64)
    if not choices.unit:
        raise ValueError(
            f"the column {heading.column!r} does not end in a unit; give one with --unit"
        )
    return NANOSECONDS_IN[choices.unit]


def _quantity(measures: list[Heading]) -> str:
    return "wall" if all(heading.is_wall_clock for heading in measures) else "given"
