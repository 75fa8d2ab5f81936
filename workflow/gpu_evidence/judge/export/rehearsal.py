"""Runs a judge on made-up readbacks, to learn what its checks compare before any GPU has run.

A comparison is kept only if it comes out the same from very different readbacks and adapters,
and whichever way the judge's decisions go. One that does not has taken a value by a way that the
tracing cannot see.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from ... import api as ge
from ...evidence.record import Adapter, CaseRecord, Record
from ...program import schema
from . import rules  # noqa: F401  It fills the table of NumPy's functions.
from .containment import contained
from .conversions import tracing_conversions
from .formulas import Formula, formula
from .steering import Exhausted, Steering, steered
from .traced import Traced, forget_all, spread_over, traced

Judge = Callable[[ge.Run], ge.Findings]
Filling = Callable[[schema.Read], ge.Array]

_MOST_BYTES_READ = 64 << 20
"""Tracing needs many times the memory of the readbacks."""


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
    comparisons: dict[str, list[Comparison | None]] = field(default_factory=dict)
    """By check. None stands for one that a page cannot make."""
    reasons: dict[str, str] = field(default_factory=dict)
    figures: set[str] = field(default_factory=set)
    finished: bool = False
    """Whether the judge is known to have no other checks."""


@dataclass
class _Take(Rehearsal):
    exhausted: bool = False
    tripped: bool = False
    """The judge raised, as at an `assert`, which is a check too."""
    after_decisions: list[str] = field(default_factory=list)
    """The checks that came after more than one."""


def rehearse(judge: Judge, program: schema.Program, seconds: float) -> Rehearsal:
    """Each of up to five calls of the judge may take that many `seconds`."""
    if sum(_bytes_read(case) for case in program.cases) > _MOST_BYTES_READ:
        return Rehearsal()
    plausible, wild, zeros = _fillings(program)
    found = _take(judge, _made_up_run(program, plausible, software=True), (), seconds)
    witnessed, tripped = set[str](), found.tripped

    def confirm(filling: Filling, answers: tuple[bool, ...], most: int | None) -> _Take:
        run = _made_up_run(program, filling, software=False)
        other = _take(judge, run, answers, seconds, most)
        witnessed.update(found.comparisons.keys() & other.comparisons.keys())
        _keep_what_is_alike(found, other)
        return other

    most = len(found.comparisons) if found.exhausted else None
    after_decisions = set(found.after_decisions)
    for filling, answer in ((wild, True), (zeros, False)):
        other = confirm(filling, (answer,), most)
        tripped |= other.tripped
        after_decisions.update(other.after_decisions)
        if other.exhausted:
            most = len(other.comparisons)
    names = [name for name in found.comparisons if name in witnessed]
    doubtful = [name for name in names if name in after_decisions and any(found.comparisons[name])]
    for answers in ((True, False), (False, True)) if doubtful else ():
        confirm(plausible, answers, list(found.comparisons).index(doubtful[-1]) + 1)
    for name in found.comparisons.keys() - witnessed:
        found.comparisons[name] = []
    found.finished &= not tripped
    return found


def _keep_what_is_alike(found: _Take, other: _Take) -> None:
    for name, own in found.comparisons.items():
        # A take that tripped before this check says nothing about it.
        if name in other.comparisons or other.finished or other.exhausted:
            theirs = other.comparisons.get(name, [])
            if len(theirs) != len(own):
                theirs = [None] * len(own)
            own[:] = [a if _same(a, b) else None for a, b in zip(own, theirs, strict=True)]
            if found.reasons[name] != other.reasons.get(name):
                found.reasons[name] = "It quotes a result, so only the full judge can give it."
    for name in other.comparisons:
        if name not in found.comparisons:
            # The first take may have tripped before it. Otherwise it depends on a decision.
            found.comparisons[name] = [] if found.finished else other.comparisons[name]
            found.reasons[name] = other.reasons[name]
    found.figures |= other.figures


def _same(first: Comparison | None, second: Comparison | None) -> bool:
    return first is not None and second is not None and first.identity == second.identity


def _take(
    judge: Judge, run: ge.Run, answers: tuple[bool, ...], seconds: float, most: int | None = None
) -> _Take:
    """It ends after `most` checks."""
    take = _Take(exhausted=most == 0)
    if take.exhausted:
        return take
    try:
        with (
            np.errstate(all="ignore"),
            tracing_conversions(),
            steered(answers) as steering,
            contained(seconds),
        ):
            for finding in judge(run):
                _note(take, finding, steering)
                steering.decisions, steering.escaped = 0, False
                if len(take.comparisons) == most:
                    break
            else:
                take.finished = True
    except Exhausted:
        take.exhausted = True
    except (Exception, SystemExit):
        # A judge may trip over nonsense. The checks before that still count.
        take.tripped = True
    forget_all()
    return take


def _note(take: _Take, finding: ge.Finding, steering: Steering) -> None:
    if isinstance(finding, ge.Figure):
        take.figures.add(finding.id)
    if isinstance(finding, ge.Check):
        name = str(finding.name)
        is_unsure = steering.escaped or name in take.comparisons
        take.reasons[name] = str(finding.reason)
        take.comparisons[name] = [] if is_unsure else list(_comparisons(finding))
        if steering.decisions > 1:
            take.after_decisions.append(name)


def _comparisons(check: ge.Check) -> Iterator[Comparison | None]:
    """None at all if the check's result is not theirs, as when a judge has inverted it."""
    if check.passed != all(compared.held for compared in check.compared):
        return
    for compared in check.compared:
        arrays = [traced(array) for array in compared.arrays]
        shape = arrays[0].shape if arrays else ()
        operands = tuple(filter(None, (spread_over(array, shape) for array in arrays)))
        if len(operands) == len(arrays) and any(operand.reads for operand in operands):
            yield Comparison(compared.name, compared.relation, shape, operands)
        else:
            yield None


def _bytes_read(case: schema.Case) -> int:
    reads = (step for step in schema.all_steps(case.steps) if isinstance(step, schema.Read))
    return sum(math.prod(read.shape) * np.dtype(read.dtype).itemsize for read in reads)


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
        subgroup_size="4" if software else "32",
        features=[] if software else sorted({f for case in program.cases for f in case.features}),
        cases=cases,
    )
    return ge.Run(record, arrays)  # type: ignore[arg-type]
