"""Puts the variants of a sweep in order, each against the best."""

from typing import Protocol

from ..evidence.summary import Rank, Ranking, Timing, VariantTime
from .sentences import throughput


class Sweep(Protocol):
    """A `Comparison`, or one condition of a table."""

    name: str
    variants: list[str]
    excluded: dict[str, str]

    def time(self, variant: str) -> VariantTime: ...

    def timing(self, first: str, second: str) -> Timing: ...


def rank(comparison: Sweep) -> Ranking | None:
    """None if fewer than two variants can be held against each other."""
    times = {name: comparison.time(name) for name in comparison.variants}
    entrants = [n for n, time in times.items() if time.median_ns and n not in comparison.excluded]
    if len(entrants) < 2:
        return None
    # By the same paired ratios that the rows show, which medians can order differently.
    provisional = min(entrants, key=lambda name: times[name].median_ns or 0)
    others = [comparison.timing(provisional, name) for name in entrants if name != provisional]
    ratios = {provisional: 1.0} | {t.variants[1].name: t.ratio for t in others if t.ratio}
    best = min(ratios, key=lambda name: ratios[name])
    against_best = [comparison.timing(best, name) for name in entrants if name != best]
    rows = [Rank(best, times[best].median_ns, throughput(times[best]), 1, 1, 1, among_best=True)]
    for timing in sorted(against_best, key=lambda timing: timing.ratio or float("inf")):
        time = timing.variants[1]
        interval = timing.ratio, timing.low, timing.high
        among_best = timing.verdict != "slower"
        rows.append(Rank(time.name, time.median_ns, throughput(time), *interval, among_best))
    rows += [Rank(name, excluded=reason) for name, reason in comparison.excluded.items()]
    return Ranking(comparison.name, _sentence(rows), rows)


def _sentence(rows: list[Rank]) -> str:
    best, *tied = (row.variant for row in rows if row.among_best)
    ranked = sum(not row.excluded for row in rows)
    if not tied:
        found = f"{best} is the fastest of {ranked}"
    elif len(tied) == ranked - 1:
        found = f"No variant is clearly faster than another, among {ranked}"
    else:
        found = f"{best} leads {ranked} variants, but cannot be told from {', '.join(tied)}"
    left_out = [row.variant for row in rows if row.excluded]
    return f"{found}; not ranked: {', '.join(left_out)}" if left_out else found
