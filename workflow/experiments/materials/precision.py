"""What float64 and float32 can be held to."""

from typing import NamedTuple


class Precision(NamedTuple):
    critical_step: float
    value: float
    value_reason: str
    normalised: float
    normalised_reason: str
    energy: float
    energy_reason: str


FLOAT64 = Precision(
    critical_step=1e-7,
    value=1e-12,
    value_reason="float64 rounding",
    normalised=1e-6,
    normalised_reason="the midpoint rule errs by 1.5e-7 on the narrowest lobe",
    energy=1e-10,
    energy_reason="the published sums on the same grids, up to the order of the additions",
)
FLOAT32 = Precision(
    critical_step=1e-4,
    value=1e-5,
    value_reason="f32: some 15 operations of up to 2.5 ULP, magnified near the critical angle",
    normalised=2e-5,
    normalised_reason="f32: up to 285 additions a term, each rounded to nearest, cost 1.7e-5",
    energy=2e-5,
    energy_reason="f32 against float64 on the same grids; a row's sum has at most 1,024 terms",
)

EVENT_BAND = 1e-5
"""An f32 event may differ from float64's where its uniform is this close to F."""
