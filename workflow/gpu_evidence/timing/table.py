"""Reads paired times from a table, as programs write it and as spreadsheets save it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import SetupError, unknown
from ..text import decode
from .numerals import parse_numbers

LARGEST_TABLE_BYTES = 128 << 20
Unit = Literal["ns", "us", "ms", "s"]

_NANOSECONDS = {"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9}
_TIME_COLUMN = re.compile(rf"(.+?)[\s_(\[]+({'|'.join(_NANOSECONDS)})[)\]]?")
_HEADER_WITHIN_LINES = 50
_LONGEST_NS = 2.0**62


@dataclass(frozen=True)
class Columns:
    """Names given by the user, in place of the usual ones."""

    first: str | None = None
    second: str | None = None
    condition: str | None = None
    pair: str | None = None
    order: str | None = None


@dataclass(frozen=True)
class PairedTimes:
    variants: tuple[str, str]
    rows: pd.DataFrame
    """`condition`, `first` and `second` in ns, and `order` if there is one; indexed by line."""


def read_pairs(
    path: Path, named: Columns, unit: Unit | None = None, decimal: str | None = None
) -> PairedTimes:
    try:
        return _read(path, named, unit, decimal)
    except (ValueError, csv.Error) as error:
        raise SetupError(f"{path}: {str(error).strip()}") from None


def _read(path: Path, named: Columns, unit: Unit | None, decimal: str | None) -> PairedTimes:
    if path.stat().st_size > LARGEST_TABLE_BYTES:
        raise ValueError(f"over the limit of {LARGEST_TABLE_BYTES >> 20} MiB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook; save the sheet as CSV")
    cells, separator = _cells(decode(data), named)
    times = _time_columns(list(cells.columns), named)
    labels = {
        role: _column(cells, getattr(named, role) or role)
        for role in ("condition", "pair", "order")
        if getattr(named, role) or (role in cells.columns and np.any(cells[role] != ""))
    }
    rows = pd.DataFrame({"condition": "all"} | labels, index=cells.index)
    if "pair" in labels:
        _check_pairs(rows)
    numbers = parse_numbers(pd.DataFrame({n: _column(cells, n) for n in times}), separator, decimal)
    names = []
    for role, column in zip(("first", "second"), times, strict=True):
        parts = _TIME_COLUMN.fullmatch(column)
        if not (own_unit := parts[2] if parts else unit):
            raise ValueError(f"the column {column!r} does not end in a unit; give one with --unit")
        names.append(parts[1] if parts else column)
        # 0.065536 ms is 65,536 ns, not a float's width beside it.
        rows[role] = np.round(numbers[column] * _NANOSECONDS[own_unit], 6)
        if (wrong := ~rows[role].between(0, _LONGEST_NS)).any():
            value = cells[column][wrong].iloc[0]
            raise ValueError(f"line {wrong.idxmax()}: {value} in {column} cannot be a duration")
    return PairedTimes(times if names[0] == names[1] else (names[0], names[1]), rows)


def _check_pairs(rows: pd.DataFrame) -> None:
    pairs, again = rows["pair"], rows.duplicated(["condition", "pair"])
    if again.any():
        raise ValueError(
            f"line {again.idxmax()} repeats the pair {pairs[again].iloc[0]!r}. "
            "If a column tells such rows apart, name it with --condition."
        )
    words = ~pairs.str.isdecimal()
    if 0 < words.mean() < 0.5:
        raise ValueError(
            f"line {words.idxmax()}: {pairs[words].iloc[0]!r} is not a pair; remove rows of totals"
        )


def _cells(text: str, named: Columns) -> tuple[pd.DataFrame, str]:
    """Skips titles above the header, and empty rows."""
    lines = io.StringIO(text, newline=None).readlines()
    above, separator = _find_header(lines[:_HEADER_WITHIN_LINES], named)
    # Empty lines in place of the title keep pandas' line numbers true.
    body = io.StringIO("\n" * above + "".join(lines[above:]))
    options = {"header": None, "dtype": str, "na_filter": False, "skip_blank_lines": False}
    cells = pd.read_csv(body, sep=separator, skiprows=above, skipinitialspace=True, **options)  # type: ignore[call-overload]
    cells = cells.fillna("").apply(lambda column: column.str.strip())
    cells.index += above + 1
    cells.columns = [_plain(name) for name in cells.iloc[0]]
    is_header = (cells == cells.iloc[0]).all(axis=1)
    cells = cells[(cells != "").any(axis=1) & ~is_header]
    if cells.empty:
        raise ValueError("there are no rows below the header")
    if "" in cells.columns[-1:] and (spilt := cells.iloc[:, -1] != "").any():
        raise ValueError(f"line {spilt.idxmax()} has a value in a column without a name")
    return cells, separator


def _find_header(lines: list[str], named: Columns) -> tuple[int, str]:
    given = {_plain(name) for name in (named.first, named.second) if name}
    for number, line in enumerate(lines):
        for separator in ",;\t|":
            row = map(
                _plain, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            )
            if sum(cell in given or bool(_TIME_COLUMN.fullmatch(cell)) for cell in row) >= 2:
                return number, separator
    wanted = " and ".join(sorted(given)) or "whose names end in _ns, _us, _ms or _s"
    raise ValueError(
        f"no header with two time columns ({wanted}) was found. "
        "For other names use --first, --second and --unit."
    )


def _time_columns(columns: list[str], named: Columns) -> tuple[str, str]:
    given = [name and _plain(name) for name in (named.first, named.second)]
    others = [name for name in columns if _TIME_COLUMN.fullmatch(name) and name not in given]
    if None in given and len(others) != given.count(None):
        raise ValueError(f"choose two of {', '.join(others)} with --first and --second")
    first, second = (name or others.pop(0) for name in given)
    if first == second:
        raise ValueError(f"both time columns are called {first!r}")
    return first, second


def _column(cells: pd.DataFrame, name: str) -> "pd.Series[str]":
    count = list(cells.columns).count(name := _plain(name))
    if count != 1:
        twice = f"{count} columns are called {name!r}"
        raise ValueError(twice if count else unknown("column", name, cells.columns))
    if (empty := cells[name] == "").any():
        raise ValueError(f"line {empty.idxmax()} has no {name}; no row is dropped or guessed")
    return cells[name]


def _plain(name: str) -> str:
    return " ".join(name.lower().split())
