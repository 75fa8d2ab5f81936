"""The planted bugs: two in the CPU's references and two in the shading."""

import gpu_evidence.api as ge

EQUAL_WEIGHTS = ge.Bug(
    "equal_weights",
    "every cell of the grid gets the same weight",
    rejected_by=["coarse_grid", "fine_grid"],
    passes=["solid_angle"],
)
NO_BLOCKER = ge.Bug(
    "no_blocker",
    "the path reference ignores the blocker",
    rejected_by=["occluded_mean"],
    passes=["unoccluded_mean", "shadow_darkens"],
)
GAIN_ONE = ge.Bug("gain_one", "the linear terms get a gain of 1, not 2/3", rejected_by=["image"])
UPSIDE_DOWN = ge.Bug(
    "upside_down",
    "the shader takes y to point down",
    patch={" * vec2f(1.0, -1.0)": ""},
    rejected_by=["tilted"],
    passes=["image"],
)
