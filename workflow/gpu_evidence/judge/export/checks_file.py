"""The file that a page takes its checks from.

It is deflated, and holds a little-endian u32 length, that many bytes of JSON, and then the arrays.
"""

import zlib
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import numpy as np

from ...program.schema import Program
from ...redaction import without_local_paths
from .formulas import MOST_BYTES, Formula
from .rehearsal import Comparison, Judge, rehearse

LONGEST_TAKE_SECONDS = 15


def checks_file(
    judge: Judge,
    program: Program,
    *,
    published: Collection[str] = (),
    reference_failures: Sequence[str] = (),
    seconds: float = LONGEST_TAKE_SECONDS,
) -> bytes:
    """`published` names the figures that the full judge compares with published ones."""
    rehearsal, table = rehearse(judge, program, seconds), _FormulaTable()
    checks = []
    for name, comparisons in rehearsal.comparisons.items():
        kept = [table.entry(each) for each in comparisons if each and table.has_room_for(each)]
        whole = bool(kept) and len(kept) == len(comparisons)
        reason = without_local_paths(rehearsal.reasons[name]) if kept else ""
        name = without_local_paths(name)
        checks.append({"name": name, "reason": reason, "comparisons": kept, "whole": whole})
    for figure in sorted(rehearsal.figures.intersection(published)):
        checks.append({"name": f"published/{figure}", "comparisons": [], "whole": False})
    header = msgspec.json.encode(
        {
            "program": program.digest,
            "finished": rehearsal.finished,
            "referenceFailures": reference_failures,
            "checks": checks,
            "formulas": table.formulas,
        }
    )
    return zlib.compress(len(header).to_bytes(4, "little") + header + table.data)


class _FormulaTable:
    """Each formula once, and after those that it takes."""

    def __init__(self) -> None:
        self.formulas: list[dict[str, Any]] = []
        self.data = bytearray()
        self._numbers: dict[bytes, int] = {}

    def entry(self, comparison: Comparison) -> dict[str, Any]:
        operands = list(map(self._number, comparison.operands))
        return vars(comparison) | {
            "name": without_local_paths(comparison.name),
            "operands": operands,
        }

    def has_room_for(self, comparison: Comparison) -> bool:
        new: dict[bytes, int] = {}
        waiting = list(comparison.operands)
        while waiting:
            formula = waiting.pop()
            if formula.digest not in self._numbers and formula.digest not in new:
                new[formula.digest] = 0 if formula.data is None else formula.data.nbytes
                waiting += formula.inputs
        return len(self.data) + sum(new.values()) <= MOST_BYTES

    def _number(self, formula: Formula) -> int:
        if formula.digest not in self._numbers:
            entry = {"operation": formula.operation, "dtype": formula.dtype, "size": formula.size}
            entry |= {"inputs": list(map(self._number, formula.inputs))}
            entry |= {"name": formula.name, "group": formula.group, "offset": len(self.data)}
            if formula.operation == "gather" and formula.data is not None:
                # The steps between positions deflate to almost nothing.
                self.data += np.diff(formula.data, prepend=0).astype("<i4").tobytes()
            elif formula.data is not None:
                self.data += formula.data.tobytes()
            self._numbers[formula.digest] = len(self.formulas)
            self.formulas.append(entry)
        return self._numbers[formula.digest]
