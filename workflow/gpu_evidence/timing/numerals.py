"""Numbers with a decimal point or a decimal comma, with or without groups of thousands."""

import re
from contextlib import suppress

import pandas as pd

_SPACES = "[ '\u00a0\u202f\u2019]"


def parse_numbers(cells: pd.DataFrame, separator: str, decimal: str | None) -> pd.DataFrame:
    """One convention has to fit every cell. Where both do and disagree, the user must choose."""
    # What programs write needs no choice, and is read at many times the speed.
    text = "\n".join(cells.to_numpy().ravel())
    point_is_decimal = decimal == "." or (decimal is None and separator == ",")
    if (point_is_decimal or "." not in text) and not re.search(r"[^0-9.eE+\n-]", text):
        with suppress(ValueError):
            return cells.astype(float)
    readings = {mark: _read(cells, mark) for mark in ([decimal] if decimal else ".,")}
    fitting = [numbers for numbers in readings.values() if numbers.notna().all(axis=None)]
    if not fitting:
        nearest = min(readings.values(), key=lambda numbers: int(numbers.isna().to_numpy().sum()))
        line, value = _first(cells, nearest.isna())
        raise ValueError(f"line {line}: {value!r} is not a number like the others")
    if (
        len(fitting) == 2
        and not (point_is_decimal and "," not in text)
        and not fitting[0].equals(fitting[1])
    ):
        line, value = _first(cells, fitting[0] != fitting[1])
        raise ValueError(
            f"line {line}: {value!r} may have a decimal mark or a group of thousands. "
            "Say which mark is the decimal one with --decimal . or --decimal ,"
        )
    return fitting[0]


def _read(cells: pd.DataFrame, decimal: str) -> pd.DataFrame:
    group = rf"(?:{_SPACES}|{re.escape(',' if decimal == '.' else '.')})"
    whole, point = rf"(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)", re.escape(decimal)
    number = re.compile(rf"[+-]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?", re.ASCII)
    grouping = re.compile(group)

    def value(text: str) -> float | None:
        fits = number.fullmatch(text)
        return float(grouping.sub("", text).replace(decimal, ".")) if fits else None

    return cells.map(value).astype(float)


def _first(cells: pd.DataFrame, marked: pd.DataFrame) -> tuple[object, str]:
    row, column = (int(axis[0]) for axis in marked.to_numpy().nonzero())
    return cells.index[row], str(cells.iloc[row, column])
