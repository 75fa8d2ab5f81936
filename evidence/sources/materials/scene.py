"""What is measured, and what float64 and float32 can be held to."""

from typing import Literal, NamedTuple

from ..shared.precision import Precision

Part = Literal["scattered", "normalisation", "energy"]
PARTS: tuple[Part, ...] = ("scattered", "normalisation", "energy")

EVENT_BAND = 1e-5
"""An f32 event may differ from float64's where its uniform is this close to F."""

EVENTS_PER_WORKGROUP = 2048
COLOUR_ROW = 44
"""Only red is saved of the spheres, except for this row through the first one's highlight."""


class Limits(NamedTuple):
    critical_step: float
    value: Precision
    normalised: Precision
    energy: Precision


FLOAT64 = Limits(
    critical_step=1e-7,
    value=Precision(1e-12, "float64 rounding"),
    normalised=Precision(1e-6, "the midpoint rule errs by 1.5e-7 on the narrowest lobe"),
    energy=Precision(
        1e-10, "the published sums on the same grids, up to the order of the additions"
    ),
)
FLOAT32 = Limits(
    critical_step=1e-4,
    value=Precision(
        1e-5, "f32: some 15 operations of up to 2.5 ULP, magnified near the critical angle"
    ),
    normalised=Precision(
        2e-5, "f32: up to 285 additions a term, each rounded to nearest, cost 1.7e-5"
    ),
    energy=Precision(
        2e-5, "f32 against float64 on the same grids; a row's sum has at most 1,024 terms"
    ),
)
