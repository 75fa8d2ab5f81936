"""Times and rates for people."""

NANOSECONDS = {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1.0}
NANOSECONDS_IN = {
    spelling: NANOSECONDS[unit]
    for unit, spellings in {
        "ns": "ns nsec nanos nanoseconds",
        "µs": "us \u00b5s \u03bcs usec micros microseconds",
        "ms": "ms msec millis milliseconds",
        "s": "s sec secs second seconds",
    }.items()
    for spelling in spellings.split()
}
"""By every spelling that other people's files use."""


def duration(ns: float | None) -> str:
    if ns is None:
        return "–"  # noqa: RUF001
    unit = next((unit for unit, size in NANOSECONDS.items() if abs(ns) >= size), "ns")
    return f"{ns / NANOSECONDS[unit]:.4g} {unit}"


def rate(per_second: float, unit: str) -> str:
    prefixes = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3}
    prefix = next((prefix for prefix, size in prefixes.items() if per_second >= size), "")
    number = f"{per_second / prefixes.get(prefix, 1):.4g}"
    # A symbol such as FLOP takes the prefix, and a word such as rays stands apart from it.
    space = " " if prefix and unit.islower() else ""
    return f"{number} {prefix}{space}{unit}/s"
