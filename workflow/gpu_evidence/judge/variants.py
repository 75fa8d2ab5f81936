"""Lays failed checks at the door of the timed variants that they rest on.

A check rests on a variant if it comes out differently once that variant's readbacks are changed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from .. import api as ge
from ..evidence.arrays import Arrays

Outputs = Mapping[str, Mapping[str, list[str]]]
"""The names of the readbacks, by comparison and then by variant."""
Results = dict[str, tuple[object, ...]]

_MOST_JUDGEMENTS = 200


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
