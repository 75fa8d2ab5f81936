"""Reads a file of times, whichever of the known kinds it is."""

import csv
import re
from dataclasses import replace
from pathlib import Path

from ...errors import SetupError, unknown
from ...text import decode
from .harnesses import read_harness
from .model import Choices, Condition

LARGEST_FILE_BYTES = 128 << 20
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\[\]])')


def read_conditions(path: Path, choices: Choices) -> list[Condition]:
    try:
        return _read(path, choices)
    except (ValueError, csv.Error, RecursionError) as error:
        raise SetupError(f"{path}: {str(error).strip()}") from None


def _read(path: Path, choices: Choices) -> list[Condition]:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise ValueError(f"over the limit of {LARGEST_FILE_BYTES >> 20} MiB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook; save the sheet as CSV")
    text = decode(data)
    if _JSON.match(text):
        return _with_chosen_variants(read_harness(text, choices), choices)
    # pandas takes longer to import than a harness's file takes to judge.
    from .cells import read_cells
    from .layout import find_layout
    from .shapes import long_conditions, wide_conditions

    cells = read_cells(text, choices)
    layout = find_layout(cells, choices)
    if layout.variant:
        return _with_chosen_variants(long_conditions(cells, layout, choices), choices)
    return wide_conditions(cells, layout, choices)


def _with_chosen_variants(conditions: list[Condition], choices: Choices) -> list[Condition]:
    """`first` becomes the baseline, and `second` the only variant that is held against it."""
    known = dict.fromkeys(name for each in conditions for name in (*each.times, *each.failed))
    first, second = choices.first, choices.second
    for name in (first, second):
        if name and name not in known:
            raise ValueError(unknown("variant", name, known))
    if len(known) < 2:
        raise ValueError(f"there is nothing to compare {next(iter(known))!r} with")
    if first and first == second:
        raise ValueError(f"--first and --second both name {first!r}")
    chosen = []
    for condition in conditions:
        # One order for all conditions, so that a ratio points the same way in each.
        names = [name for name in known if name in condition.times or name in condition.failed]
        if any(name and name not in names for name in (first, second)):
            continue
        names.sort(key=lambda name: (name != first, name == second))
        if second:
            names = list(dict.fromkeys([names[0], second]))
        times = {name: condition.times[name] for name in names if name in condition.times}
        failed = {name: condition.failed[name] for name in names if name in condition.failed}
        chosen.append(replace(condition, times=times, failed=failed))
    if not chosen:
        raise ValueError(f"{first!r} and {second!r} share no condition")
    return chosen
