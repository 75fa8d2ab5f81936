"""Bugs that are planted in the shading code. Each is rendered in the mixed scene."""

import gpu_evidence.api as ge

BUGS = [
    ge.Bug(
        "light_counted_twice",
        "a path that meets the light takes all of it, although the light was sampled too",
        patch={"scene.radiance * share;": "scene.radiance;"},
        rejected_by=["tiles", "image"],
        passes=["samples"],
    ),
    ge.Bug(
        "roulette_not_repaid",
        "the survivors of Russian roulette are not made brighter",
        patch={"throughput / survival;": "throughput;"},
        rejected_by=["image"],
        passes=["samples"],
    ),
    ge.Bug(
        "glass_darkens",
        "radiance is scaled on entering glass but not on leaving it",
        patch={"vec3f(ratio * ratio)": "vec3f(min(ratio * ratio, 1.0))"},
        rejected_by=["tiles"],
        passes=["samples"],
    ),
]
