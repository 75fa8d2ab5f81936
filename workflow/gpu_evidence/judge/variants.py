"""Lays failed checks at the door of the timed variants that they rest on.

A check rests on a variant if it comes out differently once that variant's readbacks are changed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from .. import api as ge
from ..evidence.arrays import Arrays
from ..evidence.record import CaseRecord

Outputs = Mapping[str, Mapping[str, list[str]]]
"""The names of the readbacks, by comparison and then by variant."""
Results = dict[str, tuple[object, ...]]

_MOST_JUDGEMENTS = 200


def outputs_of(run: ge.Run, case: CaseRecord, comparison: str) -> dict[str, list[str]]:
    """The names of the readbacks, by variant."""
    return {
        variant.name: [
            key for key in run.arrays if key.startswith(f"{case.name}/{comparison}/{variant.name}/")
        ]
        for variant in case.timed[comparison].variants
    }


def wrong_variants(
    checks_of: Callable[[ge.Run], Iterable[ge.Check]],
    run: ge.Run,
    failed: set[str],
    outputs: Outputs,
) -> dict[str, list[str]] | None:
    """By comparison. None if one of the `failed` checks rests on no timed variant."""
    judgements = 0

    def results(arrays: Arrays) -> Results:
        nonlocal judgements
        judgements += 1
        checks = checks_of(ge.Run(run.record, {**run.arrays, **arrays}))
        with np.errstate(all="ignore"):
            return {c.name: (c.passed, c.observed, c.detail) for c in checks if c.name in failed}

    def moved_by(changes: Iterable[Arrays]) -> set[str]:
        others = map(results, changes)
        return {name for other in others for name in failed if other.get(name) != actual.get(name)}

    wrong: dict[str, list[str]] = {}
    explained: set[str] = set()
    try:
        actual = results({})
        for comparison, variants in outputs.items():
            everything = [name for names in variants.values() for name in names]
            # With few comparisons each variant is tried; with many, only those under suspicion.
            if len(outputs) > 2 and not moved_by([_noise(run, everything)]):
                continue
            for variant in variants:
                if judgements > _MOST_JUDGEMENTS:
                    return None
                if moved := moved_by([_noise(run, variants[variant])]) or moved_by(
                    _rivals_outputs(run, variants, variant)
                ):
                    wrong.setdefault(comparison, []).append(variant)
                    explained |= moved
    except Exception:
        return None  # The judge cannot take changed readbacks, so nothing can be told apart.
    return wrong if explained == failed else None


def without_stale_failures(
    judge: Callable[[ge.Run], ge.Findings], run: ge.Run
) -> Iterator[ge.Finding]:
    """A refused variant wrote nothing, so a check of its readbacks says that, and no more."""
    refused = [
        (variant, outputs_of(run, case, name))
        for case in run.record.cases
        for name, timed in case.timed.items()
        for variant in timed.refused
    ]
    resting: dict[str, str] = {}
    actual = _outcomes(judge, run, {}) if refused else {}
    for variant, outputs in refused:
        for arrays in (_noise(run, outputs[variant]), *_rivals_outputs(run, outputs, variant)):
            changed = _outcomes(judge, run, arrays)
            resting |= {name: variant for name in changed if changed[name] != actual.get(name)}
    if (findings := judge(run)) is None:
        raise TypeError("a judge must yield its checks")
    for finding in findings:
        if isinstance(finding, ge.Check) and not finding.passed and finding.name in resting:
            detail = f"the variant {resting[finding.name]!r} was refused, so it has no output"
            finding = replace(finding, observed=None, detail=detail, counts="", pictures=())
        yield finding


def _outcomes(judge: Callable[[ge.Run], ge.Findings], run: ge.Run, arrays: Arrays) -> Results:
    outcomes: Results = {}
    with suppress(Exception):
        for check in judge(ge.Run(run.record, {**run.arrays, **arrays})):
            if isinstance(check, ge.Check):
                outcomes[check.name] = check.passed, check.observed, check.detail
    return outcomes


def _noise(run: ge.Run, names: list[str]) -> Arrays:
    random = np.random.default_rng(0)
    like = {name: run.arrays[name] for name in names}
    return {name: random.uniform(1, 100, a.shape).astype(a.dtype) for name, a in like.items()}


def _rivals_outputs(
    run: ge.Run, variants: Mapping[str, list[str]], variant: str
) -> Iterator[Arrays]:
    """A check that says only "false" is moved by nothing but a right answer."""
    own = [run.arrays[name] for name in variants[variant]]
    rivals = (
        [run.arrays[name] for name in variants[rival]] for rival in variants if rival != variant
    )
    unlike = (
        theirs
        for theirs in rivals
        if [a.shape for a in theirs] == [a.shape for a in own]
        and not all(map(np.array_equal, theirs, own))
    )
    for theirs in islice(unlike, 2):
        yield dict(zip(variants[variant], theirs, strict=True))
