"""The box, built a second time in Mitsuba, which shares no code with the experiments."""

import mitsuba as mi
import numpy as np


def square(centre, facing, half_side=1.0, albedo=0.0, radiance=0.0):
    mi.set_variant("scalar_rgb")
    up = [0, 0, 1] if facing[1] else [0, 1, 0]
    placed = mi.ScalarTransform4f().look_at(centre, np.add(centre, facing).tolist(), up)
    shape = {
        "type": "rectangle",
        "to_world": placed.scale(half_side),
        "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": albedo}},
    }
    if radiance:
        shape["emitter"] = {"type": "area", "radiance": {"type": "rgb", "value": radiance}}
    return shape


def radiance_below(origin, depth, samples, **shapes):
    """RGB along a ray straight down. `shapes` are added to the box or replace its faces."""
    walls = {
        "floor": square([0, -1, 0], [0, 1, 0], albedo=0.65),
        "ceiling": square([0, 1, 0], [0, -1, 0], albedo=0.65),
        "back": square([0, 0, -1], [0, 0, 1], albedo=0.65),
        "left": square([-1, 0, 0], [1, 0, 0], albedo=[0.7, 0.1, 0.1]),
        "right": square([1, 0, 0], [-1, 0, 0], albedo=[0.1, 0.7, 0.1]),
    }
    film = {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}}
    sensor = {"type": "radiancemeter", "origin": origin, "direction": [0, -1, 0], "film": film}
    integrator = {"type": "path", "max_depth": depth}
    scene = mi.load_dict(
        {"type": "scene", "integrator": integrator, "sensor": sensor} | walls | shapes
    )
    # Several short renders, because the film adds its samples in float32.
    renders = [mi.render(scene, spp=4096, seed=seed) for seed in range(samples // 4096)]
    return np.array(renders, np.float64).reshape(-1, 3)
