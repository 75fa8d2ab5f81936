from json import dumps
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from ..errors import SetupError
from ..evidence.summary import Ranking
from ..report.formatting import interval
from ..report.tables import print_table
from ..report.verdicts import printable
from ..timing.description import describe_pairs
from ..timing.ranking import rank
from ..timing.sentences import CLOCKS
from ..timing.tables.judging import Judged, judge_conditions
from ..timing.tables.model import Choices, Condition, Unit
from ..timing.tables.reading import read_conditions
from ..timing.units import duration
from .options import percentage


def timings(
    file: Path,
    /,
    *,
    json: bool = False,
    rankings: bool = False,
    first: str | None = None,
    second: str | None = None,
    variant: str | None = None,
    time: str | None = None,
    unit: Unit | None = None,
    rates: bool = False,
    condition: tuple[str, ...] = (),
    pair: str | None = None,
    unpaired: bool = False,
    order: str | None = None,
    ignore: tuple[str, ...] = (),
    decimal: Literal[".", ","] | None = None,
    margin: str = "1%",
) -> int:
    """Say which variant is faster, from times in a table or in a benchmark's JSON.

    Parameters
    ----------
    file
        CSV with a time column for each variant, or with a variant column and one time column;
        a time column's name ends in _ns, _us, _ms or _s. Or the JSON of hyperfine, Google
        Benchmark or pytest-benchmark.
    json
        Print a list of timings, as in summary.json.
    rankings
        Rank even two variants. With --json, print the rankings in place of the timings.
    first
        The variant that the others are compared with: its column, or its name.
    second
        Compare only this variant with the first.
    variant
        The column that names each row's variant.
    time
        The time column of such a table, or cpu_time for Google Benchmark.
    unit
        The unit of time columns whose names have none.
    rates
        Judge columns of rates, such as fps or GB/s, where more is faster.
    condition
        A column, such as an input size, whose values are each judged by themselves. May be
        repeated.
    pair
        The column that numbers the pairs.
    unpaired
        The variants were timed apart, so rows are not pairs.
    order
        The column that says which variant went first.
    ignore
        A column to leave out; may be repeated.
    decimal
        The decimal mark, where the file leaves it open.
    margin
        The least difference that counts: a winner's whole interval has to lie beyond it.
    """
    share = percentage("--margin", margin)
    if not 0 < share < 1:
        raise SetupError("--margin must lie between 0% and 100%")
    choices = Choices(
        first, second, variant, time, condition, pair, order, ignore, unit, decimal, rates, unpaired
    )
    judged = judge_conditions(read_conditions(file, choices), share)
    if json:
        found = _rankings(judged) if rankings else [t for each in judged for t in each.timings()]
        # Escapes keep it valid JSON in any locale.
        print(dumps(msgspec.to_builtins(found), indent=2, sort_keys=True))
        return 0
    _print_samples(judged)
    _print_verdicts(judged)
    for ranking in _rankings([each for each in judged if rankings or len(each.variants) > 2]):
        _print_ranking(ranking)
    return 0


def _rankings(judged: list[Judged]) -> list[Ranking]:
    return [ranking for each in judged if (ranking := rank(each))]


def _print_samples(judged: list[Judged]) -> None:
    conditions = [each.condition for each in judged]
    variants = judged[0].variants
    if len(variants) == 2 and all(c.paired and list(c.times) == variants for c in conditions):
        quantiles = [f"{name} p10 / p50 / p90" for name in variants]
        header = ["condition", *quantiles, f"zeros {', '.join(variants)}"]
        rows = [[*header, "finite", "0/0", "positive/0"], *map(_pairs_row, conditions)]
        print_table(rows, "Times in ms")
    else:
        rows = [["condition", "variant", "samples", "p10", "p50", "p90", "zeros"]]
        rows += [row for condition in conditions for row in _series_rows(condition)]
        clocks = dict.fromkeys(CLOCKS[condition.quantity] for condition in conditions)
        print_table(rows, ", ".join(clocks).capitalize())
    if not conditions[0].from_rates:
        step = min((each.step_ns for each in judged if each.step_ns), default=None)
        print(f"\nClock step: {f'{step:.10g} ns' if step else 'unknown, as every time is zero'}")


def _pairs_row(condition: Condition) -> list[str]:
    table = describe_pairs(*(ns / 1e6 for ns in condition.times.values()))
    quantiles = [
        " / ".join(f"{q:.6f}" if q else "0" for q in table[k]) for k in ("first", "second")
    ]
    kinds = [str(table[kind]) for kind in ("finite", "zero_over_zero", "positive_over_zero")]
    return [condition.name, *quantiles, f"{table['first_zeros']}, {table['second_zeros']}", *kinds]


def _series_rows(condition: Condition) -> list[list[str]]:
    rows = []
    for variant, ns in condition.times.items():
        quantiles = map(duration, np.quantile(ns, [0.1, 0.5, 0.9]))
        rows.append([condition.name, variant, str(len(ns)), *quantiles, str(np.sum(ns == 0))])
    return rows


def _print_verdicts(judged: list[Judged]) -> None:
    verdicts = [(each.name, timing) for each in judged for timing in each.timings()]
    print()
    for condition, timing in verdicts:
        where = f"{condition}: " if len(judged) > 1 else ""
        is_winner = timing.verdict in ("faster", "slower")
        which_way = f", so it is {timing.verdict}" if is_winner else ""
        print(printable(f"{where}{timing.sentence}{which_way}."))
    if not any(timing.verdict == "faster" for _, timing in verdicts):
        print("\nNo stable speed-up shown.")
    notes: dict[str, dict[str, None]] = {}
    for condition, timing in verdicts:
        if timing.note:
            notes.setdefault(timing.note, {})[condition] = None
    for note, conditions in notes.items():
        where = "" if len(conditions) == len(judged) else f" on {', '.join(conditions)}"
        print(printable(f"\nNote{where}: {note}"))


def _print_ranking(ranking: Ranking) -> None:
    rows = [["variant", "median", "time over the best's (95%)", ""]]
    for place, row in enumerate(ranking.rows):
        if row.excluded:
            rows.append([row.variant, "", "", row.excluded])
        elif place == 0:
            rows.append([row.variant, duration(row.median_ns), "1", "best"])
        else:
            remark = "cannot be told from the best" if row.among_best else ""
            rows.append([row.variant, duration(row.median_ns), interval(row), remark])
    print()
    print_table(rows, f"{ranking.name}: {ranking.sentence}")
