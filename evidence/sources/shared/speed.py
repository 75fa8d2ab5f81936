"""Figures from a comparison. Each is None where the clock gave no usable time."""

import gpu_evidence.api as ge

MEDIAN_US = "the median time of one repeat, in µs"


def speedup(comparison: ge.Comparison, variant: str, over: str) -> float | None:
    """How many times as fast `variant` is as `over`, from the paired rounds."""
    return comparison.timing(variant, over).ratio


def median_us(comparison: ge.Comparison) -> dict[str, float | None]:
    medians = {name: comparison.time(name).median_ns for name in comparison.variants}
    return {name: median / 1e3 if median else None for name, median in medians.items()}
