"""The float64 measurements."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import PROBE
from ..shared.box_camera import radiance, render, truth, view
from ..shared.box_twin import image_twins
from ..shared.estimators import IN_THE_BOX
from ..shared.lamp_grid import lamp_integral
from ..shared.uniforms import Streams, uniforms_from_words
from . import scene
from .controls import LAYER_BUGS
from .paths import path_mean, trace
from .renderer import Renderer
from .scene import COARSE_GRID, GRID, GROUPS, LAYERS, PATH_RUNS, SEEDS, SIDE, WALL_PIXELS

# A path draws about seven.
_NUMBERS_PER_LANE = 400


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    seen, arrays = view(SIDE, WALL_PIXELS), truth(SIDE, GRID, WALL_PIXELS)
    arrays["coarse_integral"] = lamp_integral(IN_THE_BOX, seen.surfaces, COARSE_GRID)
    arrays["probe_integral"] = lamp_integral(IN_THE_BOX, PROBE, GRID)[0]
    estimates = np.array([[render(seen, *group, seed) for seed in SEEDS] for group in GROUPS])
    error = radiance(seen.faces, estimates) - radiance(seen.faces, arrays["integral"])
    # Summed apart from the judge's own statistics, which must arrive at the same values.
    arrays["run_mses"] = np.einsum("gsrck,gsrck->gs", error, error) / error[0, 0].size
    arrays["estimates"] = estimates
    for name, (seeds, paths, depth) in PATH_RUNS.items():
        arrays[f"paths/{name}"] = np.array([path_mean(seed, paths, depth) for seed in seeds])
    renderers = {"": Renderer} | {bug.name: bug.options["renderer"] for bug in LAYER_BUGS}
    for name, renderer in renderers.items():
        values = [getattr(renderer(), layer)() for layer in LAYERS]
        arrays[f"layers/{name or 'sound'}"] = np.array(values)
    numbers = uniforms_from_words(scene.SAMPLING_WORDS.values()).reshape(1, -1, 4)
    arrays["twin/sampling"] = IN_THE_BOX.rounds("mis", PROBE, numbers).mean(axis=1)
    return arrays | image_twins(SIDE, scene.ROUNDS[-1], SEEDS[:2]) | {"twin/lanes": _lane_twins()}


def _lane_twins() -> ge.Array:
    """The RGB sum of each lane's paths, as (seed, lane, channel)."""
    streams = Streams(np.array(scene.TWIN_SEEDS)[:, None], np.arange(scene.TWIN_LANES))
    numbers = streams.draw(_NUMBERS_PER_LANE).T
    starts, sums = _NUMBERS_PER_LANE * np.arange(len(numbers)), np.zeros((len(numbers), 3))
    for _ in range(scene.PATHS_PER_LANE):
        light, starts = trace(numbers.ravel(), starts, depth=None)
        sums += light
    return sums.reshape(len(scene.TWIN_SEEDS), -1, 3)
