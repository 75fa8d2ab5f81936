"""Values as people read them."""

from typing import Any

from ..evidence.summary import CheckResult, Interval, Rank, Timing
from ..timing.sentences import ratio_texts

_MOST_ITEMS = 12


def number(value: Any, digits: int = 6) -> str:
    """Also lists and dicts of numbers. A long list is cut; the summary has all of it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {number(v, digits)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        shown = [number(item, digits) for item in value[:_MOST_ITEMS]]
        return "[" + ", ".join(shown + ["…"] * (len(value) > _MOST_ITEMS)) + "]"
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < 1e9
        return f"{value:.0f}" if whole else f"{value:.{digits}g}"
    return "none" if value is None else str(value)


def interval(timing: Timing | Interval | Rank) -> str:
    if timing.ratio is None or timing.low is None or timing.high is None:
        return "none"
    return "{} ({} to {})".format(*ratio_texts(timing.ratio, timing.low, timing.high))


def share_used(check: CheckResult) -> int | None:
    """How much of an upper limit the observed value takes, in per cent."""
    if check.relation != "<=" or check.limit <= 0 or check.observed is None:
        return None
    return round(100 * min(max(check.observed / check.limit, 0), 1))
