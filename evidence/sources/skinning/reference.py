"""Every input and every posed vertex, so that another program can recompute them."""

import numpy as np

import gpu_evidence.api as ge

from ..shared.sections import flatten
from .controls import PALETTE_BUGS
from .scene import correct, cylinder, rigs, triangles
from .skin import bind_inverse, blend, pose


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    poses = rigs()
    matrices = {
        name: {
            "bind": rig.bind,
            "bind_inverse": bind_inverse(rig.bind),
            "world": rig.world,
            "palette": correct(rig)[1],
        }
        for name, rig in poses.items()
    }
    wrong = {
        bug.name: {name: blend(*bug.options["prepare"](rig)) for name, rig in poses.items()}
        for bug in PALETTE_BUGS
    }
    return flatten(
        {
            "mesh": {**vars(cylinder()), "triangles": triangles().astype(np.int32)},
            "posed": {name: pose(*correct(rig)) for name, rig in poses.items()},
            **matrices,
            **wrong,
        }
    )
