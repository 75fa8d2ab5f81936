"""Which columns hold the samples. Numbers that only look like samples are refused."""

from dataclasses import dataclass
from itertools import combinations

from .cells import Cells
from .headings import Heading, plain, read_heading
from .model import Choices

_VARIANT_COLUMNS = ["variant", "implementation", "impl", "algorithm", "method", "version"]
_VARIANT_COLUMNS += ["kernel", "shader", "backend", "command", "benchmark", "name", "label"]
_RUN_COLUMNS = ("pair", "round", "run", "trial", "rep", "repeat", "repetition", "iteration")
_UNIT_COLUMNS = ("unit", "time_unit")


@dataclass(frozen=True)
class Layout:
    measures: list[Heading]
    """A column for each variant, or the one column of a long table."""
    variant: str | None
    """The column that names each row's variant, in a long table."""
    conditions: list[str]
    run: str | None
    """The column that numbers the runs."""
    declares_pairs: bool
    order: str | None
    unit: str | None
    others: list[str]
    """The columns that hold no measure and have no role."""


def find_layout(cells: Cells, choices: Choices) -> Layout:
    ignored = [plain(name) for name in choices.ignore]
    for name in ignored:
        cells.column(name)
    columns = [name for name in cells.rows.columns if name and name not in ignored]

    def role(given: str | None, *usual: str) -> str | None:
        if given:
            return str(cells.column(plain(given)).name)
        filled = (name for name in usual if name in free and any(cells.column(name).to_numpy()))
        return next(filled, None)

    named = (choices.variant, choices.pair, choices.order, choices.first, choices.second)
    taken = {plain(name) for name in (*named, choices.time, *choices.condition) if name}
    free = [name for name in columns if name not in taken]
    found = [role(name) for name in choices.condition] or [role(None, "condition")]
    conditions = [name for name in found if name]
    run, order = role(choices.pair, *_RUN_COLUMNS), role(choices.order, "order")
    unit = role(None, *_UNIT_COLUMNS)
    roles = {*conditions, run, order, unit}
    headings = [read_heading(name) for name in columns if name not in roles]
    measures = _measures(headings, choices)
    names_columns = any(plain(name or "") in columns for name in (choices.first, choices.second))
    varying = [n for n in _VARIANT_COLUMNS if n in free and cells.column(n).nunique() > 1]
    variant = role(choices.variant, *varying)
    if choices.variant or choices.time or (len(measures) == 1 and not names_columns):
        measures = [_long_measure(cells, headings, measures, choices, run)]
        variant = variant or _only_text_column(cells, headings, measures[0])
    else:
        if variant == "variant" and not names_columns:
            _refuse_summaries(measures, headings, run, "--time")
            raise ValueError(
                f"it has a variant column and several times ({_listed(measures)}). Choose one "
                "with --time. If these columns are the variants, use --condition variant."
            )
        measures, variant = _wide_measures(cells, headings, measures, choices, run), None
    _check_kinds(measures, choices)
    used = {variant, *(heading.column for heading in measures)}
    others = [h.column for h in headings if not h.is_measure and h.column not in used]
    declares_pairs = bool(choices.pair) or run == "pair"
    return Layout(measures, variant, conditions, run, declares_pairs, order, unit, others)


def _measures(headings: list[Heading], choices: Choices) -> list[Heading]:
    """The columns that may hold samples. The clearest kind that the table has wins."""
    rates = [h for h in headings if h.kind == "rate"]
    times = [h for h in headings if h.kind == "time"]
    if choices.rates:
        return [h for h in headings if h.kind == "rate" or h.counted]
    with_units = [h for h in times if h.unit and not h.is_instant]
    short = [h for h in with_units if h.name and len(h.unit) <= 2]
    for group in (short, with_units):
        if len(group) >= 2:
            return [h for h in group if not h.is_derived] if len(group) > 2 else group
    return with_units or times or rates or [h for h in headings if h.is_measure]


def _long_measure(
    cells: Cells, headings: list[Heading], found: list[Heading], choices: Choices, run: str | None
) -> Heading:
    if choices.time:
        return _named(cells, choices.time)
    _refuse_summaries(found, headings, run, "--time")
    if len(found) != 1:
        raise ValueError(f"choose one of {_listed(found or headings)} with --time")
    return found[0]


def _only_text_column(cells: Cells, headings: list[Heading], measure: Heading) -> str:
    others = [h.column for h in headings if h != measure and not h.is_measure]
    texts = [name for name in others if cells.column(name).iloc[0][:1].isalpha()]
    texts = [name for name in texts if cells.column(name).nunique() > 1]
    if len(texts) != 1:
        raise ValueError(
            f"{measure.column} is the only column of samples. "
            "Name the column that tells the variants apart with --variant."
        )
    return texts[0]


def _wide_measures(
    cells: Cells, headings: list[Heading], found: list[Heading], choices: Choices, run: str | None
) -> list[Heading]:
    first, second = (_named(cells, n) if n else None for n in (choices.first, choices.second))
    others = [heading for heading in found if heading not in (first, second)]
    if first and second:
        measures = [first, second]
    else:
        measures = [first, *others] if first else others
        measures = [*measures[:1], second] if second else measures
        _refuse_summaries(measures, headings, run, "--first and --second")
        _refuse_clocks(measures)
    if len(measures) < 2:
        raise ValueError(f"choose two of {_listed(headings)} with --first and --second")
    for a, b in combinations(measures, 2):
        if a.column == b.column:
            raise ValueError(f"both time columns are called {a.column!r}")
    return measures


def _named(cells: Cells, name: str) -> Heading:
    heading = read_heading(str(cells.column(plain(name)).name))
    if heading.is_spread and heading.words[-1] not in ("std", "sd", "cv"):
        raise ValueError(f"{heading.column} is a spread: these are summaries, not samples")
    return heading


def _refuse_summaries(
    measures: list[Heading], headings: list[Heading], run: str | None, options: str
) -> None:
    """One statistic of each numbered run is a sample of those runs, and passes."""
    spreads = [heading for heading in headings if heading.is_spread]
    statistics = {heading.statistic for heading in measures}
    if run and len(statistics) == 1 and not any(heading.is_spread for heading in measures):
        return
    if summaries := [h for h in headings if h in spreads or (h in measures and h.statistic)]:
        cure = "Export every run's own time."
        if not spreads:
            cure += f" If each row is a separate run of the same work, name the times: {options}."
        raise ValueError(f"these are summaries, not samples ({_listed(summaries)}). {cure}")


def _refuse_clocks(measures: list[Heading]) -> None:
    instants = [heading for heading in measures if heading.is_instant]
    if len({heading.subject[-1] for heading in instants}) > 1:
        raise ValueError(
            f"these are points in time, not durations ({_listed(instants)}). "
            "If they are two variants' times, name them with --first and --second."
        )
    for a, b in combinations(measures, 2):
        if a.subject == b.subject and a.column != b.column:
            raise ValueError(
                f"{a.column} and {b.column} look like two clocks of one variant. Name two "
                "variants' columns with --first and --second, or, if a column names each row's "
                "variant, use --variant and --time."
            )


def _check_kinds(measures: list[Heading], choices: Choices) -> None:
    units = {(heading.counted, heading.unit) for heading in measures}
    rates = [heading for heading in measures if heading.kind == "rate"]
    if choices.rates:
        if times := [h for h in measures if h.kind == "time" and not h.counted]:
            raise ValueError(f"--rates was given, but {times[0].column} is a time")
        if len(units) > 1:
            raise ValueError(f"the rates {_listed(measures)} are not in one unit")
    elif rates:
        raise ValueError(
            f"{rates[0].column} is a rate, not a time: more is faster. Judge rates with --rates."
        )
    elif len(units) == 1 and measures[0].counted and choices.unit != "s":
        raise ValueError(
            f"{measures[0].column} may be a rate ({measures[0].counted} a second) or a time. "
            "Say which with --rates or --unit s."
        )


def _listed(headings: list[Heading]) -> str:
    return ", ".join(heading.column for heading in headings)
