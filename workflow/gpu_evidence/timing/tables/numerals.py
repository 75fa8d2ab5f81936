"""Numbers with a decimal point or a decimal comma, with or without groups of thousands."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_SPACES = " '\u00a0\u202f\u2019"
_PLAIN = b"0123456789eE+- \n"

Numbers = NDArray[np.float64]


def parse_numbers(cells: pd.DataFrame, separator: str, decimal: str | None) -> Numbers:
    """One convention has to fit every cell. Where both do and disagree, the user must choose.

    An empty cell gives NaN.
    """
    grid = cells.to_numpy(object)
    filled = grid != ""
    numbers = np.full(grid.shape, np.nan)
    try:
        numbers[filled] = _parse(grid[filled].tolist(), separator, decimal)
    except _BadCell as bad:
        at, complaint = bad.args
        line = cells.index[np.argwhere(filled)[at][0]]
        raise ValueError(f"line {line}: {grid[filled][at]!r} {complaint}") from None
    return numbers


class _BadCell(Exception):
    """Holds the cell's position and what is wrong with it."""


def _parse(texts: list[str], separator: str, decimal: str | None) -> Numbers:
    joined = "\n".join(texts)
    marks = set(joined.encode().translate(None, _PLAIN).decode())
    # What programs write needs no choice, and is read at many times the speed.
    point_is_decimal = decimal == "." or (decimal is None and separator == ",")
    if not marks or (marks == {"."} and point_is_decimal):
        with suppress(ValueError):
            return np.array(texts, float)
    texts = [text.strip() for text in texts]
    patterns = {mark: _pattern(mark) for mark in decimal or ".,"}
    fitting = [mark for mark, pattern in patterns.items() if all(map(pattern.fullmatch, texts))]
    if not fitting:
        misfits = (
            [at for at, text in enumerate(texts) if not pattern.fullmatch(text)]
            for pattern in patterns.values()
        )
        at = min(misfits, key=len)[0]
        if re.search(r"±|\+/?-", texts[at]):
            raise _BadCell(at, "has a spread: these are summaries, not samples")
        raise _BadCell(at, "is not a number like the others")
    readings = [_values(texts, mark) for mark in fitting]
    is_open = separator != "," or "," in marks
    if is_open and (differing := np.flatnonzero(readings[0] != readings[-1])).size:
        raise _BadCell(
            differing[0],
            "may have a decimal mark or a group of thousands. "
            "Say which mark is the decimal one with --decimal . or --decimal ,",
        )
    return readings[0]


def _group_marks(decimal: str) -> str:
    return _SPACES + ("," if decimal == "." else ".")


def _pattern(decimal: str) -> re.Pattern[str]:
    whole, point = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_group_marks(decimal)}]\d{{3}})+)", f"[{decimal}]"
    return re.compile(rf"[+-]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def _values(texts: list[str], decimal: str) -> Numbers:
    plain = str.maketrans(decimal, ".", _group_marks(decimal))
    return np.array("\n".join(texts).translate(plain).split(), float)
