"""Values as people read them."""

from collections.abc import Sequence
from typing import Any

from ..evidence.summary import CheckResult, Interval, Rank, Timing
from ..timing.sentences import ratio_texts

_MOST_ITEMS = 12
_RELATIONS = {("<=", True): "≤", ("<=", False): ">", (">=", True): "≥", (">=", False): "<"}


def number(value: Any, digits: int = 6) -> str:
    """Also lists and dicts of numbers. A long list is cut; the summary has all of it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {number(v, digits)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        shown = [number(item, digits) for item in value[:_MOST_ITEMS]]
        return "[" + ", ".join(shown + ["…"] * (len(value) > _MOST_ITEMS)) + "]"
    if isinstance(value, float):
        # "10090" reads better than "1.009e+04".
        whole = (value.is_integer() or abs(value) >= 10**digits) and abs(value) < 1e9
        return f"{value:.0f}" if whole else f"{value:.{digits}g}"
    return "none" if value is None else str(value)


def interval(timing: Timing | Interval | Rank) -> str:
    if timing.ratio is None or timing.low is None or timing.high is None:
        return "none"
    return "{} ({} to {})".format(*ratio_texts(timing.ratio, timing.low, timing.high))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def outcome(check: CheckResult) -> str:
    """What was observed, and how it truly stands to the limit."""
    observed, limit = check.observed, check.limit
    if observed is None:
        return "no finite value to compare"
    if check.counts and check.out_of:
        if check.out_of == 1 and check.counts in ("values differ", "conditions fail"):
            return "not as expected" if observed else "as expected"
        return f"{observed:,.0f} of {check.out_of:,} {check.counts}"
    if check.counts:
        if not observed:
            return f"no {check.counts}"
        return plural(round(observed), check.counts.removesuffix("s"))
    if observed == limit == 0:
        return "exactly 0, as required"
    within = observed <= limit if check.relation == "<=" else observed >= limit
    digits = 3
    while not within and number(observed, digits) == number(limit, digits):
        digits += 1
    relation = _RELATIONS.get((check.relation, within), "against")
    return f"{number(observed, digits)} {relation} {number(limit, digits)}"


def share_used(check: CheckResult) -> int | None:
    """How much of an upper limit a passing value takes, in per cent."""
    if not check.passed or check.relation != "<=" or check.limit <= 0 or check.observed is None:
        return None
    return round(100 * min(max(check.observed / check.limit, 0), 1))
