"""The file that a page takes its checks from.

It is deflated, and holds a little-endian u32 length, that many bytes of JSON, and then the arrays.
"""

import zlib
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from ... import api as ge
from ...program.schema import Program
from .formulas import Formula
from .rehearsal import Comparison, rehearse

_MOST_BYTES = 32 << 20
"""Of arrays, before deflating. A comparison that would pass this is left out."""


def checks_file(judge: Callable[[ge.Run], ge.Findings], program: Program) -> bytes:
    rehearsal, table = rehearse(judge, program), _FormulaTable()
    checks = []
    for name, comparisons in rehearsal.comparisons.items():
        kept = [table.entry(each) for each in comparisons if each and table.has_room_for(each)]
        whole = bool(kept) and len(kept) == len(comparisons)
        reason = rehearsal.checks[name].reason if kept else ""
        checks.append({"name": name, "reason": reason, "comparisons": kept, "whole": whole})
    header = msgspec.json.encode(
        {
            "program": program.digest,
            "finished": rehearsal.finished,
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
        return vars(comparison) | {"operands": list(map(self._number, comparison.operands))}

    def has_room_for(self, comparison: Comparison) -> bool:
        new: dict[bytes, int] = {}
        waiting = list(comparison.operands)
        while waiting:
            formula = waiting.pop()
            if formula.digest not in self._numbers and formula.digest not in new:
                new[formula.digest] = 0 if formula.data is None else formula.data.nbytes
                waiting += formula.inputs
        return len(self.data) + sum(new.values()) <= _MOST_BYTES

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
