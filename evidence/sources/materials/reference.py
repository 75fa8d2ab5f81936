"""The float64 measurements, and the twin of the GPU's events."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.fresnel import fresnel_conductor
from ..shared.uniforms import Twister, uniforms_from_words
from .controls import BUGS
from .interface import EVENT_DRAWS, EVENT_SEEDS, EVENT_WORDS, UPRIGHT, Glass, Rays, rays
from .metal import CONDUCTOR_QUERIES, Metal, swapped_brdfs, white_spheres
from .scene import EVENT_BAND, FLOAT32, FLOAT64, PARTS, Part


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    glass = Glass()
    arrays: dict[str, ge.Array] = {part: _measure(part) for part in PARTS}
    for bug in BUGS:
        arrays[f"{bug.name}/{bug.options['part']}"] = _measure(**bug.options)
    cases = Rays(*(column[UPRIGHT] for column in rays(FLOAT64.critical_step)))
    seeded = np.array([Twister(seed).uniforms(EVENT_DRAWS) for seed in EVENT_SEEDS])
    shared = uniforms_from_words(EVENT_WORDS.values()).reshape(seeded.shape)
    bounds = [glass.reflects(cases, shared + shift) for shift in (EVENT_BAND, -EVENT_BAND)]
    return arrays | {
        "reflections": glass.reflects(cases, seeded).sum(axis=-1),
        "conductor": np.array([fresnel_conductor(*query) for query in CONDUCTOR_QUERIES]),
        "swapped": swapped_brdfs(),
        "white_spheres": white_spheres(),
        "twin/scattered": glass.scatter(rays(FLOAT32.critical_step)),
        "twin/reflection_bounds": np.count_nonzero(bounds, axis=-1),
    }


def _measure(part: Part, glass: type[Glass] = Glass, metal: type[Metal] = Metal) -> ge.Array:
    if part == "scattered":
        return glass().scatter(rays(FLOAT64.critical_step))
    return metal().normalisation() if part == "normalisation" else metal().energy()
