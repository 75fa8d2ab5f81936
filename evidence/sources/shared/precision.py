"""For checks that run twice: on the CPU's float64 and on the GPU's float32."""

from typing import NamedTuple


class Precision(NamedTuple):
    """The last two arguments of a check, as in `ge.close(name, actual, expected, *precision)`."""

    limit: float
    reason: str
