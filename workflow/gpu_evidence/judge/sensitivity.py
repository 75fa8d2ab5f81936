"""Finds checks that cannot fail, by judging a run again with spoiled readbacks."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from .. import api as ge
from ..api.checks import share_of_limit
from ..evidence.summary import Remark
from .spoils import SPOILS, Spoil, halved
from .tally import absent

Judge = Callable[[ge.Run], Iterator[ge.Check]]
"""Gives, one at a time, every check that a verdict on the run rests on."""

# The effort is bounded by size and not by the clock, so that judging again gives the same summary.
# Judging takes about 2 ns for a byte of readback, and a check costs as much as 20,000 bytes.
_BUDGET_BYTES = 2_000_000_000
_BYTES_PER_CHECK = 20_000
_FEWEST_JUDGINGS = 24
# A judge that computes a figure from nonsense may trip like this, which is no check at work.
_ACCIDENTS = (ArithmeticError, LookupError, MemoryError)


def sensitivity_findings(judge: Judge, run: ge.Run, remarks: list[Remark]) -> Iterator[ge.Check]:
    """For a run that passes. One readback of each case is tried first, and then the others."""
    trials, outputs = _Trials(judge, run), _outputs(run)
    readbacks = [key for keys in outputs.values() for key in keys]
    # If the budget ends, every part of a long plan should have had its chance.
    names = random.Random(0).sample(list(outputs), len(outputs))
    blind = set()
    for name in names:
        keys = outputs[name]
        if trials.left <= 0 or any(map(trials.is_checked, keys)):
            continue
        # Checks on a sum or a vote may fail only when all of their readbacks are wrong.
        if len(keys) == 1 or not trials.can_fail(keys):
            blind.add(name)
    for key in readbacks:
        if trials.left > 0:
            trials.is_checked(key)
    problems = [
        f"every check still passes when the readbacks of {name} are spoiled. "
        "Is a check on them made, but not yielded?"
        for name in outputs
        if name in blind
    ]
    yield absent("checks can fail", problems, "a check that passes wrong values shows nothing")
    for name, keys in outputs.items():
        for key in keys:
            if key in trials.wide:
                remarks.append(Remark("wide limit", trials.wide[key], key))
            if name not in blind and trials.checked.get(key) is False:
                remarks.append(Remark("not checked", "no check fails when it is spoiled", key))
    if untried := len(readbacks) - len(trials.checked):
        text = f"{untried} of {len(readbacks)} readbacks were not spoiled, to keep judging quick"
        remarks.append(Remark("not checked", text))


def _outputs(run: ge.Run) -> dict[str, list[str]]:
    """The readbacks of each case and of each timed variant, without controls and times."""
    owners: dict[str, bool] = {}
    times = set()
    for case in run.record.cases:
        owners[case.name] = not case.control
        for name, timed in case.timed.items():
            times.add(f"{case.name}/{name}")
            owners |= {f"{case.name}/{name}/{v.name}": not case.control for v in timed.variants}
    outputs: dict[str, list[str]] = {}
    for key in sorted(run.arrays.keys() - times):
        # A case's name may begin with another's, so a readback goes to the longest match.
        owner = key.rpartition("/")[0]
        while owner and owner not in owners:
            owner = owner.rpartition("/")[0]
        if owners.get(owner) and run.arrays[key].size:
            outputs.setdefault(owner, []).append(key)
    return outputs


@dataclass
class _Trials:
    judge: Judge
    run: ge.Run
    checked: dict[str, bool] = field(default_factory=dict)
    wide: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        honest = ge.Run(self.run.record, self.run.arrays)
        self._honest = {check.name: check for check in self.judge(honest)}
        self._consulted = honest.consulted
        cost = sum(self.run.arrays[key].nbytes for key in self._consulted)
        cost += _BYTES_PER_CHECK * max(len(self._honest), len(self._consulted), 1)
        self.left = max(_BUDGET_BYTES // cost, _FEWEST_JUDGINGS)

    def is_checked(self, key: str) -> bool:
        if key not in self.checked:
            self.checked[key] = self.can_fail([key])
        return self.checked[key]

    def can_fail(self, keys: Sequence[str]) -> bool:
        if self._consulted.isdisjoint(keys):
            return False
        ever_passed = False
        for spoil in SPOILS:
            spoiled = self._spoiled(keys, spoil)
            if not spoiled:
                continue
            self.left -= 1
            passed = []
            try:
                for check in self.judge(ge.Run(self.run.record, {**self.run.arrays, **spoiled})):
                    if not check.passed:
                        return True
                    passed.append(check)
            except _ACCIDENTS:
                continue
            except Exception:
                return True
            ever_passed = True
            if spoil is halved and len(keys) == 1 and (wide := list(self._wide_limits(passed))):
                self.wide[keys[0]] = f"half of every value passes {'; '.join(wide[:3])}"
        return not ever_passed

    def _spoiled(self, keys: Sequence[str], spoil: Spoil) -> dict[str, ge.Array]:
        """Only those that the spoil changes: half of nothing is no wrong value."""
        spoiled = {key: spoil(self.run.arrays[key]) for key in keys}
        return {k: a for k, a in spoiled.items() if not np.array_equal(a, self.run.arrays[k])}

    def _wide_limits(self, passed: list[ge.Check]) -> Iterator[str]:
        """The upper limits that the halving came nearer to, and that let it through."""
        for check in passed:
            honest = self._honest.get(check.name)
            if honest is None or check.relation != "<=":
                continue
            if share_of_limit(check) > share_of_limit(honest) + 1e-9:
                yield f"{check.name}, which allows {honest.limit:.3g} and saw {honest.observed:.3g}"
