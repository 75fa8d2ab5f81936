"""Columns that name conditions, variants and runs, and the slips that people make in them."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..protocol import FEWEST_PAIRS

_SUMMARY = re.compile(
    r"(?:.*[\s_])?(?:(?:sub)?totals?|sum|(?:geo)?mean|average|avg|median|min|max|std?dev|cv):?",
    re.IGNORECASE,
)
_MOST_NAMES = 10_000


def read_names(column: "pd.Series[str]") -> "pd.Series[str]":
    """Of conditions or variants. Spaces do not count; a slight difference is doubtful."""
    codes, written = pd.factorize(column)
    if len(written) > _MOST_NAMES:
        raise ValueError(f"{column.name} has over {_MOST_NAMES:,} different names")
    names = [" ".join(name.split()) for name in written]
    spellings: dict[str, str] = {}
    for code, name in enumerate(names):
        usual = spellings.setdefault(normalize("NFKC", name).casefold().rstrip(".,;:"), name)
        if name and name == usual:
            continue
        line = column.index[int(np.argmax(codes == code))]
        if not name:
            raise ValueError(f"line {line} has no {column.name}; no row is dropped or guessed")
        raise ValueError(
            f"line {line}: {name!r} and {usual!r} differ only in case or punctuation. "
            f"Spell them alike if they are one {column.name}, or rename one."
        )
    return pd.Series(np.array(names, object)[codes], column.index, object, column.name)


def refuse_summary_rows(column: "pd.Series[str]") -> None:
    """A row such as Total. A kernel called sum is told from it by having rows like any other."""
    worded = column[~np.fromiter(map(str.isdecimal, column.to_numpy()), bool, len(column))]
    counts = worded.value_counts(sort=False)
    usual = min(FEWEST_PAIRS, max(counts.to_numpy().max(initial=0), 2))
    among_numbers = len(worded) < len(column) / 2
    for label in counts.index if among_numbers else counts.index[counts < usual]:
        if _SUMMARY.fullmatch(label.strip()):
            line = (worded == label).idxmax()
            raise ValueError(f"line {line}: {label!r} is a summary, not a sample; remove such rows")


def check_runs(runs: "pd.Series[str]", groups: "list[pd.Series[str]]") -> None:
    """Within a group, each run has one row."""
    if (empty := runs == "").any():
        raise ValueError(f"line {empty.idxmax()} has no {runs.name}; no row is dropped or guessed")
    if (again := pd.concat([runs, *groups], axis=1, ignore_index=True).duplicated()).any():
        raise ValueError(
            f"line {again.idxmax()} repeats the {runs.name} {runs[again].iloc[0]!r}. "
            "If a column tells such rows apart, name it with --condition."
        )
    words = ~np.fromiter(map(str.isdecimal, map(str.strip, runs.to_numpy())), bool, len(runs))
    if 0 < words.mean() < 0.5:
        line, word = runs.index[words][0], runs[words].iloc[0]
        raise ValueError(f"line {line}: {word!r} is not a {runs.name}; remove rows of totals")
