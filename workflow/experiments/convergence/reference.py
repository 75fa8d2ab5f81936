"""The float64 measurements."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import PROBE
from ..shared.box_camera import radiance, render, truth, view
from ..shared.estimators import IN_THE_BOX
from ..shared.lamp_grid import lamp_integral
from .controls import LAYER_BUGS
from .paths import path_mean
from .renderer import Renderer
from .scene import COARSE_GRID, GRID, GROUPS, LAYERS, PATH_RUNS, SEEDS, SIDE, WALL_PIXELS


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
    return arrays
