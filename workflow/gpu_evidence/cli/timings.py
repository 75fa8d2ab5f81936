from pathlib import Path
from typing import Literal

import msgspec
import pandas as pd
from msgspec.structs import replace

from ..errors import SetupError
from ..evidence.summary import Timing
from ..report.formatting import interval
from ..report.tables import print_table
from ..timing.description import clock_step, describe_pairs
from ..timing.table import Columns, Unit, read_pairs
from ..timing.verdict import judge_pairs
from .options import percentage


def timings(
    file: Path,
    /,
    *,
    json: bool = False,
    first: str | None = None,
    second: str | None = None,
    unit: Unit | None = None,
    condition: str | None = None,
    pair: str | None = None,
    order: str | None = None,
    decimal: Literal[".", ","] | None = None,
    margin: str = "1%",
) -> int:
    """Judge paired timings from a CSV file: the second time column against the first.

    Parameters
    ----------
    file
        A row per pair, with two time columns whose names end in _ns, _us, _ms or _s.
    json
        Print a list with one timing per condition, as in summary.json.
    first
        The first variant's column.
    second
        The second variant's column.
    unit
        The unit of time columns whose names have none.
    condition
        The column that names the condition. Conditions are never pooled.
    pair
        The column that numbers the pairs.
    order
        The column that says which variant went first.
    decimal
        The decimal mark, where the file leaves it open.
    margin
        How far from 1 a winner's whole interval has to be.
    """
    share = percentage("--margin", margin)
    if not 0 < share < 1:
        raise SetupError("--margin must lie between 0% and 100%")
    table = read_pairs(file, Columns(first, second, condition, pair, order), unit, decimal)
    groups = {str(name): rows for name, rows in table.rows.groupby("condition", sort=False)}
    judged = [_judge(name, table.variants, rows, share) for name, rows in groups.items()]
    if json:
        print(msgspec.json.format(msgspec.json.encode(judged, order="sorted").decode()))
        return 0
    a, b = table.variants
    quantiles = [f"{name} p10 / p50 / p90" for name in (a, b)]
    header = ["condition", *quantiles, f"zeros {a}, {b}", "finite", "0/0", "positive/0"]
    print_table([header, *(_described(name, rows) for name, rows in groups.items())], "Times in ms")
    step = clock_step(table.rows[["first", "second"]])
    print(f"\nClock step: {f'{step:.0f} ns' if step else 'unknown, as every time is zero'}\n")
    verdicts = [
        [t.name, t.verdict, interval(t), f"{t.reason}. {t.note}".strip(". ")] for t in judged
    ]
    print_table([["condition", "verdict", "ratio (95%)", "reason"], *verdicts], f"{b} against {a}")
    if not any(timing.verdict == "faster" for timing in judged):
        print("\nNo stable speed-up shown.")
    return 0


def _judge(name: str, variants: tuple[str, str], rows: pd.DataFrame, margin: float) -> Timing:
    times = dict(zip(variants, (rows["first"], rows["second"]), strict=True))
    timing = replace(judge_pairs(name, times, margin=margin), quantity="given")
    if "order" in rows and rows["order"].nunique() == 1:
        return replace(timing, note="The order never changes, so its effect is inside the ratio.")
    return timing


def _described(name: str, rows: pd.DataFrame) -> list[str]:
    table = describe_pairs(rows["first"] / 1e6, rows["second"] / 1e6)
    quantiles = [
        " / ".join(f"{q:.6f}" if q else "0" for q in table[k]) for k in ("first", "second")
    ]
    kinds = [str(table[kind]) for kind in ("finite", "zero_over_zero", "positive_over_zero")]
    return [name, *quantiles, f"{table['first_zeros']}, {table['second_zeros']}", *kinds]
