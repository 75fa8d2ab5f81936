"""One small test for each layer of a renderer, and one bug for each test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, PROBE
from ..shared.colour import quantise, srgb_codes
from ..shared.double_count import DOUBLE_COUNT_BUG, DOUBLE_COUNT_PATCH, DoubleCount
from ..shared.estimators import DirectLight
from ..shared.twister import Twister

EYE, FORWARD = (0.0, 0.0, 3.0), (0.0, 0.0, -1.0)
ALBEDO, MID_GREY = 0.6, 0.5
FURNACE_CELLS = 64
SAMPLING_SEED, SAMPLING_ROUNDS = 17, 262144


class Renderer:
    light: DirectLight = DirectLight(BOX)

    def sphere_distance(self, origin: ge.Array, direction: ge.Array) -> float:
        """To the unit sphere, for a ray from outside that hits it."""
        nearest = -origin @ direction
        return float(nearest - np.sqrt(nearest**2 - origin @ origin + 1))

    def lambert(self, albedo: float) -> float:
        return albedo / np.pi

    def encode(self, linear: float) -> int:
        return int(srgb_codes(linear))

    def geometry(self) -> float:
        return self.sphere_distance(np.array(EYE), np.array(FORWARD))

    def material(self) -> float:
        cosines = (np.arange(FURNACE_CELLS) + 0.5) / FURNACE_CELLS
        return float(2 * np.pi * np.mean(self.lambert(ALBEDO) * cosines))

    def sampling(self) -> float:
        uniforms = Twister(SAMPLING_SEED).uniforms
        return float(self.light.mean("mis", PROBE, SAMPLING_ROUNDS, uniforms)[0])

    def output(self) -> int:
        return self.encode(MID_GREY)


class LateHit(Renderer):
    def sphere_distance(self, origin: ge.Array, direction: ge.Array) -> float:
        return super().sphere_distance(origin, direction) + 0.1


class NoPi(Renderer):
    def lambert(self, albedo: float) -> float:
        return albedo


class CountsTwice(Renderer):
    light = DoubleCount(BOX)


class NoCurve(Renderer):
    def encode(self, linear: float) -> int:
        return int(quantise(linear))


@dataclass(frozen=True)
class Fault:
    """The bug should turn the value of its `layer` into `gives`, to within `within`."""

    layer: str
    bug: str
    renderer: type[Renderer]
    patch: Mapping[str, str]
    gives: float
    within: float


LAYERS = ("geometry", "material", "output", "sampling")
FAULTS = {
    "late_hit": Fault(
        "geometry",
        "0.1 is added to the hit distance",
        LateHit,
        {"return nearest - ": "return 0.1 + nearest - "},
        2.1,
        1e-5,
    ),
    "no_pi": Fault(
        "material",
        "the Lambert BRDF lacks its 1 / pi",
        NoPi,
        {"return reflectance / PI;": "return reflectance;"},
        ALBEDO * np.pi,
        1e-4,
    ),
    "double_count": Fault(
        "sampling", DOUBLE_COUNT_BUG, CountsTwice, DOUBLE_COUNT_PATCH, 0.3686, 0.027
    ),
    "no_curve": Fault(
        "output",
        "linear values are scaled to 255 without the sRGB curve",
        NoCurve,
        {"srgb(vec3f(linear)).x": "linear"},
        128,
        0,
    ),
}


def layer_findings(
    values: Callable[[str], Mapping[str, float]], probe: float, tolerances: tuple[float, float]
) -> ge.Findings:
    """`values` gives each layer's value under the named fault, or under none.

    `probe` is the lamp-grid value; `tolerances` are those of geometry and material.
    """
    expected = {
        "geometry": (2, tolerances[0], "a few roundings in the root of one quadratic"),
        "material": (ALBEDO, tolerances[1], "midpoints integrate the cosine exactly, to rounding"),
        "output": (188, 0, "the curve gives 187.516, clear of the rounding boundary"),
        "sampling": (probe, probe / 2, "50%: it looks for a factor of 2, far beyond any noise"),
    }

    def checks(fault: str) -> list[ge.Check]:
        return [ge.close(name, value, *expected[name]) for name, value in values(fault).items()]

    yield from checks("")
    for name, fault in FAULTS.items():
        reason = "the value that this bug should give, to rounding or 5 standard errors"
        signature = ge.close("faulty", values(name)[fault.layer], fault.gives, fault.within, reason)
        yield ge.Control(
            name,
            checks(name),
            rejected_by=[fault.layer],
            passes=[layer for layer in values(name) if layer != fault.layer],
            signature=[signature],
            bug=fault.bug,
        )
