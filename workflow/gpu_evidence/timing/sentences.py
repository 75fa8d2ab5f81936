"""A timing's verdict as a sentence that names both variants and says which way the ratio goes."""

import math

from msgspec.structs import replace

from ..evidence.summary import Timing, VariantTime
from .units import duration, rate

CHECKS_FAILED = "checks failed"
CLOCKS = {
    "gpu": "GPU time",
    "encode": "CPU time to encode",
    "wall": "wall-clock time",
    "host": "each variant's own clock",
    "given": "times as given",
}
_ASIDES = {"encode": " to encode", "wall": " by the wall clock"}


def with_sentence(timing: Timing) -> Timing:
    return replace(timing, sentence=sentence(timing))


def sentence(timing: Timing) -> str:
    aside = _ASIDES.get(timing.quantity, "")
    if len(timing.variants) == 1:
        (only,) = timing.variants
        if not only.median_ns:
            return f"No time for {only.name}: {timing.reason}"
        rates = f" ({throughput(only)})" if throughput(only) else ""
        return f"{only.name} takes {duration(only.median_ns)}{aside}{rates}"
    first, second = (variant.name for variant in timing.variants)
    if timing.ratio is None or timing.low is None or timing.high is None:
        untimed = [variant.name for variant in timing.variants if variant.median_ns is None]
        unnamed = len(untimed) == 1 and timing.reason == CHECKS_FAILED
        whose = f" for {untimed[0]}" if unnamed else ""
        return f"No verdict on {second} against {first}: {timing.reason}{whose}"
    ratio, low, high = ratio_texts(timing.ratio, timing.low, timing.high)
    found = f"{second} takes {ratio} times as long as {first}{aside} ({low} to {high})"
    if timing.verdict == "same":
        within = f"to within {100 * timing.margin:g}%"
        return f"{second} takes as long as {first}{aside}, {within} ({low} to {high})"
    if timing.verdict == "inconclusive":
        return f"No verdict, {timing.reason}: {found}"
    return found


def ratio_texts(ratio: float, low: float, high: float) -> tuple[str, str, str]:
    """With three digits, or as many more as it takes to tell the interval's ends apart."""
    decimals = max(2 - math.floor(math.log10(ratio)), 0)
    for _ in range(2):
        if f"{low:.{decimals}f}" == f"{high:.{decimals}f}":
            decimals += 1
    return f"{ratio:.{decimals}f}", f"{low:.{decimals}f}", f"{high:.{decimals}f}"


def throughput(variant: VariantTime) -> str:
    rates = [(variant.items_per_second, variant.unit), (variant.bytes_per_second, "B")]
    return ", ".join(rate(value, unit) for value, unit in rates if value)
