"""Student's t distribution, which is all that the product would need SciPy for."""

import math
from functools import cache

_HALVINGS = 60


@cache
def t_quantile(tails: float, freedom: int) -> float:
    """The t beyond which, on both sides together, lies the share `tails` of the distribution."""
    low, high = 0.0, math.pi / 2
    for _ in range(_HALVINGS):
        angle = (low + high) / 2
        if _share_within(angle, freedom) < 1 - tails:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(high)


def _share_within(angle: float, freedom: int) -> float:
    """For t = sqrt(freedom) tan(angle), as a finite series in the angle's cosine."""
    odd, cosine = freedom % 2, math.cos(angle)
    term, series = cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    if odd:
        return 2 / math.pi * (angle + math.sin(angle) * series)
    return math.sin(angle) * series
