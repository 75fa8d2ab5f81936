"""For checks that run twice: on the CPU's float64 and on the GPU's float32."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Precision:
    limit: float
    reason: str
