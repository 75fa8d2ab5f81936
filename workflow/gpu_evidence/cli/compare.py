import sys
from pathlib import Path
from typing import Literal

import msgspec

from ..errors import SetupError, unknown
from ..evidence.hashes import SUMS
from ..evidence.stored import Stored, open_evidence
from ..report.changes import Change, changes
from ..report.formatting import number
from ..report.tables import markdown_table, print_table
from ..report.verdicts import printable
from ..timing.units import duration
from .options import EVIDENCE, percentage

_LONGEST_CELL = 60


def compare(
    a: Path,
    b: Path,
    /,
    *,
    evidence: Path = EVIDENCE,
    format: Literal["table", "markdown", "json"] = "table",
    fail_slower: str | None = None,
) -> int:
    """Show what changed from A to B: verdicts, figures and timings. Exits 1 on a new failure.

    Parameters
    ----------
    a
        An evidence folder, or one target of it (a backend on an adapter), by its folder or by a
        name such as chrome-swiftshader.
    b
        Another of the same kind.
    evidence
        Where a target's name is looked up.
    format
        How to print the changes.
    fail_slower
        Also exit 1 if, on one adapter, a variant is slower by more than this, such as 5%.
    """
    allowed = None if fail_slower is None else percentage("--fail-slower", fail_slower)
    if (a / SUMS).exists() != (b / SUMS).exists() and a.is_dir() and b.is_dir():
        raise SetupError("compare two evidence folders, or two targets; not one of each")
    found = list(changes(_runs(a, evidence), _runs(b, evidence)))
    rows = [["run", "kind", "name", "A", "B", "B/A", "note"], *map(_row, found)]
    if format == "json":
        print(msgspec.json.format(msgspec.json.encode(found, order="sorted").decode()))
    elif not found:
        print("Nothing changed.")
    elif format == "markdown":
        print(markdown_table(rows), end="")
    else:
        print_table(rows)
    broken = any(change.kind == "verdict" and change.b == "fail" for change in found)
    return int(broken or (allowed is not None and _too_slow(found, allowed)))


def _runs(path: Path, evidence: Path) -> dict[str, Stored]:
    if (path / SUMS).exists():
        return {f"{item.target}/{item.experiment}": item for item in open_evidence(path)}
    if path.is_dir() and path.resolve().parent.name == "runs":
        evidence, path = path.resolve().parents[1], path.resolve()
    elif path.exists() or len(path.parts) != 1:
        raise SetupError(f"{path} is neither an evidence folder nor a target")
    runs = [item for item in open_evidence(evidence) if item.is_run]
    if chosen := {item.experiment: item for item in runs if item.target == path.name}:
        return chosen
    raise SetupError(unknown("target", path.name, {item.target for item in runs}))


def _row(change: Change) -> list[str]:
    show = duration if change.kind == "time" else number
    cells = [show(value) for value in (change.a, change.b)]
    cells = [
        cell[: _LONGEST_CELL - 1] + "…" if len(cell) > _LONGEST_CELL else cell for cell in cells
    ]
    ratio = f"{change.ratio:.3f}" if change.ratio else ""
    return [change.run, change.kind, change.name, *cells, ratio, change.note]


def _too_slow(found: list[Change], allowed: float) -> bool:
    gated = [change for change in found if change.at_least is not None]
    if not gated:
        raise SetupError("--fail-slower found no timing that both sides took on one adapter")
    slower = [change for change in gated if (change.at_least or 0) > 1 + allowed]
    for change in slower:
        line = f"SLOWER {change.run} {change.name}: at least {change.at_least:.3f} times as long"
        print(printable(line), file=sys.stderr)
    return bool(slower)
