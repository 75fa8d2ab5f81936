"""The two acceptance rules, and the pixels to which they apply."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import quantise
from .rasteriser import Frame
from .scene import SIZE, TEXTURE_SIZE

# Bounds on |dq/dX| + |dq/dY| per pixel over both quads; the reference's checks confirm them.
UV_SLOPE, DEPTH_SLOPE = 0.023, 8.4e-4
# Half a step of Vulkan's coarsest grid (4 bits), plus half a step of the reference's (8 bits).
_LARGEST_SHIFT = 2**-5 + 2**-9
_BAND_REACH = 2
_EDGES = "edges may move by a pixel, so only pixels outside the band count"


@dataclass(frozen=True)
class Rule:
    uv: float
    depth: float
    texel_margin: float
    reason: str


RULE_A = Rule(
    UV_SLOPE * _LARGEST_SHIFT + 1e-6,
    DEPTH_SLOPE * _LARGEST_SHIFT + 3e-7,
    0.007,
    "the steepest slope times the largest shift from 4 sub-pixel bits, plus float32 rounding",
)
RULE_B = Rule(1.5e-4, 2e-6, 0.002, "the article's limit, against the best-fitting sub-pixel model")


class Model:
    """A CPU frame with its masks."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    @cached_property
    def band(self) -> ge.Array:
        """Pixels with another object, or the background, in their 5 x 5 neighbourhood."""
        ids = self.frame.ids.astype(np.uint8)
        padded = np.pad(ids, _BAND_REACH, mode="edge")
        shifts = np.ndindex(2 * _BAND_REACH + 1, 2 * _BAND_REACH + 1)
        return np.asarray(np.any([padded[y:, x:][:SIZE, :SIZE] != ids for y, x in shifts], axis=0))

    @cached_property
    def interior(self) -> ge.Array:
        return np.asarray((self.frame.ids > 0) & ~self.band)

    @cached_property
    def _texel_clearance(self) -> ge.Array:
        texel = TEXTURE_SIZE * self.frame.uv
        return np.asarray(np.abs(texel - np.rint(texel)).min(axis=-1))

    def colour_samples(self, rule: Rule) -> ge.Array:
        """Interior pixels whose texel an allowed UV error cannot change."""
        return np.asarray(self.interior & (self._texel_clearance > rule.texel_margin))

    def uv_error(self, frame: Frame, where: ge.Array) -> float:
        return float(np.abs(frame.uv[where] - self.frame.uv[where]).max(initial=0))

    def depth_error(self, frame: Frame, where: ge.Array) -> float:
        gaps = np.array([frame.z[where], frame.depth[where]]) - self.frame.depth[where]
        return float(np.abs(gaps).max(initial=0))

    def wrong_ids(self, frame: Frame, where: ge.Array) -> int:
        return int(np.count_nonzero((frame.ids != self.frame.ids) & where))

    def wrong_colours(self, frame: Frame, where: ge.Array) -> int:
        gaps = np.abs(frame.colour[where].astype(np.int16) - self.frame.colour[where])
        return int(np.count_nonzero((gaps > 1).any(axis=-1)))

    def checks(self, frame: Frame, rule: Rule) -> Iterator[ge.Check]:
        expected, background = self.frame, ~self.band & ~self.interior
        yield ge.close_image(
            "ids", frame.ids, expected.ids, 0, _EDGES, display=_id_codes, where=~self.band
        )
        cleared = np.column_stack([frame.colour[background], frame.depth[background]])
        yield ge.equal("background", cleared, (0, 0, 0, 255, 1), "clear values are exact")
        for name, actual, wanted, limit in (
            ("uv", frame.uv, expected.uv, rule.uv),
            ("fragment_z", frame.z, expected.z, rule.depth),
            ("depth", frame.depth, expected.depth, rule.depth),
        ):
            yield ge.close_image(
                name, actual, wanted, limit, rule.reason, display=_unit_codes, where=self.interior
            )
        reason = "away from texel borders only the rounding to 8 bits may differ"
        samples = self.colour_samples(rule)
        yield ge.close_image("colour", frame.colour, expected.colour, 1, reason, where=samples)


def best_fit(models: Mapping[str, Model], frame: Frame) -> str:
    return min(models, key=lambda name: models[name].uv_error(frame, models[name].interior))


def both_rules(models: Mapping[str, Model], frame: Frame) -> Iterator[ge.Check]:
    yield from ge.under("A", models["1/256"].checks(frame, RULE_A))
    yield from ge.under("B", models[best_fit(models, frame)].checks(frame, RULE_B))


def _id_codes(ids: ge.Array) -> ge.Array:
    return quantise(ids / 2)


def _unit_codes(values: ge.Array) -> ge.Array:
    """Depth as grey; u and v as red and green."""
    return quantise(values if values.ndim == 2 else np.insert(values, 2, 0, axis=-1))
