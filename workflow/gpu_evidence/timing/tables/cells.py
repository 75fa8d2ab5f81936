"""A table's cells as text, from a file as programs write it and as spreadsheets save it."""

import csv
import io
import re
from dataclasses import dataclass
from unicodedata import normalize

import pandas as pd

from ...errors import unknown
from .headings import plain, read_heading
from .model import Choices

_HEADER_WITHIN_LINES = 50
_LONGEST_HEADING = 200
_NUMBER = re.compile(r"\s*[+-]?[.,]?\d")


@dataclass(frozen=True)
class Cells:
    rows: pd.DataFrame
    """Indexed by line. Columns have their `plain` names."""
    separator: str

    def column(self, name: str) -> "pd.Series[str]":
        count = list(self.rows.columns).count(name)
        if count != 1:
            twice = f"{count} columns are called {name!r}"
            raise ValueError(twice if count else unknown("column", name, self.rows.columns))
        return self.rows[name]


def read_cells(text: str, choices: Choices) -> Cells:
    """Skips titles above the header, empty rows and repeats of the header."""
    text = normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", _HEADER_WITHIN_LINES)
    above, separator = _find_header(lines[:_HEADER_WITHIN_LINES], choices)
    # Empty lines in place of the title keep pandas' line numbers true.
    body = io.BytesIO(("\n" * above + "\n".join(lines[above:])).encode())
    options = {"header": None, "dtype": object, "na_filter": False, "skip_blank_lines": False}
    rows = pd.read_csv(body, sep=separator, skiprows=above, skipinitialspace=True, **options)  # type: ignore[call-overload]
    rows.index += above + 1
    header = rows.iloc[0]
    rows.columns = [plain(name) for name in header]
    suspects = rows[rows.iloc[:, 0].isin(["", header.iloc[0]])]
    is_filler = (suspects == "").all(axis=1) | (suspects == header.to_numpy()).all(axis=1)
    rows = rows.drop(suspects.index[is_filler])
    if rows.empty:
        raise ValueError("there are no rows below the header")
    if "" in rows.columns[-1:] and (spilt := rows.iloc[:, -1] != "").any():
        raise ValueError(f"line {spilt.idxmax()} has a value in a column without a name")
    return Cells(rows, separator)


def _find_header(lines: list[str], choices: Choices) -> tuple[int, str]:
    """The first line with two times in it, or else with one measure, best above a number."""
    given = {plain(name) for name in (choices.first, choices.second, choices.time) if name}
    above_numbers, above_words = [], []
    for number, line in enumerate(lines):
        for separator in ",;\t|":
            names = [plain(cell)[-_LONGEST_HEADING:] for cell in _split(line, separator)]
            headings = [read_heading(name) for name in names]
            if sum(h.column in given or bool(h.unit and h.name) for h in headings) >= 2:
                return number, separator
            measures = [at for at, h in enumerate(headings) if h.is_measure or h.column in given]
            if not measures or sum(map(bool, names)) < 2:
                continue
            below = (_split(later, separator) for later in lines[number + 1 :])
            row = next(filter(any, below), [])
            if any(_NUMBER.match(row[at]) for at in measures if at < len(row)):
                above_numbers.append((number, separator))
            else:
                above_words.append((number, separator))
    if candidates := above_numbers or above_words:
        return candidates[0]
    raise ValueError(
        "no header with two time columns was found, nor one with a variant column and a time "
        "column. A time column's name ends in _ns, _us, _ms or _s. "
        "For other names use --unit, with --first and --second or with --variant and --time."
    )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
