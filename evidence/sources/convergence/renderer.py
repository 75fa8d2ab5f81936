"""A renderer in miniature, with one small test for each of its layers."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import BOX, PROBE
from ..shared.colour import srgb_codes
from ..shared.estimators import DirectLight
from ..shared.uniforms import Twister
from .scene import ALBEDO, EYE, FORWARD, FURNACE_CELLS, MID_GREY, SAMPLING_ROUNDS, SAMPLING_SEED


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
