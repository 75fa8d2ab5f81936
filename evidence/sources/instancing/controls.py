"""The planted bugs: one that parts the two modes, and one that they share."""

import gpu_evidence.api as ge

FIRST_INSTANCE_ZERO = ge.Bug(
    "first_instance_zero",
    "every individual draw starts at instance 0",
    rejected_by=["identical", "centres", "image"],
)
NO_SRGB = ge.Bug(
    "no_srgb",
    "both modes leave out the sRGB encoding",
    patch={"srgb(fragment.colour)": "fragment.colour"},
    rejected_by=["centres", "image"],
    passes=["identical"],
)
