"""Runs a judge on made-up readbacks, to learn what its checks compare before any GPU has run.

A comparison is kept only if it comes out the same from very different readbacks and adapters.
One that does not has taken a value by a way that the tracing cannot see.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from ... import api as ge
from ...evidence.record import Adapter, CaseRecord, Record
from ...program import schema
from .formulas import Formula, formula
from .rules import tracing_conversions
from .traced import Traced, spread_over, traced

Filling = Callable[[schema.Read], ge.Array]


@dataclass(frozen=True)
class Comparison:
    """`Compared`, with formulas for its arrays."""

    name: str
    relation: str
    shape: tuple[int, ...]
    operands: tuple[Formula, ...]

    @property
    def identity(self) -> object:
        return self.relation, [operand.digest for operand in self.operands]


@dataclass
class Rehearsal:
    checks: dict[str, ge.Check] = field(default_factory=dict)
    comparisons: dict[str, list[Comparison | None]] = field(default_factory=dict)
    """By check. None stands for one that a page cannot make."""
    finished: bool = False


def rehearse(judge: Callable[[ge.Run], ge.Findings], program: schema.Program) -> Rehearsal:
    takes = [
        _take(judge, _made_up_run(program, filling, software=number == 0))
        for number, filling in enumerate(_fillings(program))
    ]
    first, *others = sorted(takes, key=lambda take: -len(take.checks))
    for name, comparisons in first.comparisons.items():
        # A take that tripped before this check says nothing about it.
        witnesses = [t.comparisons.get(name, []) for t in others if t.finished or name in t.checks]
        for index, comparison in enumerate(comparisons):
            again = [seen[index] if len(seen) == len(comparisons) else None for seen in witnesses]
            if not (comparison and again and all(_same(comparison, other) for other in again)):
                comparisons[index] = None
    return first


def _same(comparison: Comparison, other: Comparison | None) -> bool:
    return other is not None and other.identity == comparison.identity


def _take(judge: Callable[[ge.Run], ge.Findings], run: ge.Run) -> Rehearsal:
    take = Rehearsal()
    # A judge may trip over nonsense. The checks before that still count.
    with suppress(Exception, SystemExit), np.errstate(all="ignore"), tracing_conversions():
        for finding in judge(run):
            if isinstance(finding, ge.Check):
                take.comparisons[finding.name] = list(_comparisons(finding))
                take.checks[finding.name] = finding
        take.finished = True
    return take


def _comparisons(check: ge.Check) -> Iterator[Comparison | None]:
    """None at all if the check's result is not theirs, as when a judge has inverted it."""
    if check.passed != all(compared.held for compared in check.compared):
        return
    for compared in check.compared:
        arrays = [traced(array) for array in compared.arrays]
        shape = arrays[0].shape if arrays else ()
        operands = tuple(filter(None, (spread_over(array, shape) for array in arrays)))
        if len(operands) == len(arrays) and any(_reads(operand) for operand in operands):
            yield Comparison(compared.name, compared.relation, shape, operands)
        else:
            yield None


def _reads(operand: Formula) -> bool:
    try:
        return bool(operand.reads and operand.digest)
    except RecursionError:
        return False


def _fillings(program: schema.Program) -> list[Filling]:
    random = np.random.default_rng(0)

    def plausible(read: schema.Read) -> ge.Array:
        if block := read.expect:
            data = program.data[block.offset : block.offset + block.size]
            return np.resize(np.frombuffer(data, block.dtype), read.shape)
        return 4 * random.random(read.shape, np.float32)

    def wild(read: schema.Read) -> ge.Array:
        return 1 + 126 * random.random(read.shape, np.float32)

    return [plausible, wild, lambda read: np.zeros(read.shape, read.dtype)]


def _made_up_run(program: schema.Program, filling: Filling, *, software: bool) -> ge.Run:
    arrays, cases = {}, []
    for case in program.cases:
        cases.append(saved := CaseRecord(case.name, case.control, case.optional))
        for step in schema.all_steps(case.steps):
            key = f"{case.name}/{getattr(step, 'name', '')}"
            match step:
                case schema.Read():
                    values = filling(step).astype(step.dtype)
                    arrays[key] = Traced(values, formula("read", values, name=key))
                case schema.ExpectError() | schema.Recover():
                    saved.events[step.name] = ""
                case schema.Frames():
                    arrays[key] = Traced(np.ones(step.keep), None)
                case schema.Screenshot():
                    width, height = program.objects[step.canvas].calls[0].args[1]
                    arrays[key] = Traced(np.zeros((height, width, 4), np.uint8), None)
                case schema.Time():
                    pace = step.software_pace if software else step.pace
                    saved.timed[step.name] = replace(
                        step.timed, warmups=pace.warmups, blocks=pace.blocks
                    )
                    rows = [[arm, 1, 1, 1, *range(step.stamps)] for arm in pace.order]
                    arrays[key] = np.array(rows, np.uint64)  # type: ignore[assignment]
    record = Record(
        experiment=program.experiment,
        sources=program.sources,
        scale=program.scale,
        backend="browser",
        adapter=Adapter(f"made up, software={software}", software),
        timestamp_period_ns=1,
        canvas_format="rgba8unorm" if software else "bgra8unorm",
        cases=cases,
    )
    return ge.Run(record, arrays)  # type: ignore[arg-type]
