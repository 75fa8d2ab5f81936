"""The planted bugs: in the drawing, in the reading and in the use of a buffer."""

import gpu_evidence.api as ge

from .scene import SIZE

_UNHARMED = ["background", "accepted"]
# A symptom is the centre pixel that the bug should give.
DRAWING_BUGS = [
    ge.Bug(
        "no_srgb",
        "the shader leaves out the sRGB encoding",
        patch={"srgb(fragment.colour)": "fragment.colour"},
        rejected_by=["centre"],
        passes=_UNHARMED,
        symptom=(127, 64, 64),
    ),
    ge.Bug(
        "encoded_twice",
        "the shader and an -srgb target both encode",
        options={"target": ge.Texture(SIZE, SIZE, "rgba8unorm-srgb")},
        rejected_by=["centre"],
        passes=_UNHARMED,
        symptom=(223, 194, 194),
    ),
    ge.Bug(
        "colour_at_byte_4",
        "the colour attribute is read at byte 4, not 8",
        options={"colour_offset": 4},
        rejected_by=["centre"],
        passes=_UNHARMED,
        symptom=(0, 187, 137),
    ),
    ge.Bug(
        "y_negated",
        "the triangle is upside down",
        patch={"position.y": "-position.y"},
        rejected_by=["image"],
        passes=["centre", *_UNHARMED],
        symptom=(188, 136, 137),
    ),
    ge.Bug(
        "x_negated",
        "the triangle is mirrored",
        patch={"position.x": "-position.x"},
        rejected_by=["image"],
        passes=["centre", *_UNHARMED],
        symptom=(187, 137, 137),
    ),
]
BGRA_AS_RGBA = ge.Bug(
    "bgra_as_rgba",
    "BGRA bytes are taken as RGBA",
    rejected_by=["centre"],
    passes=_UNHARMED,
    symptom=(137, 137, 187),
)
MISSING_COPY_DST = ge.Bug(
    "missing_copy_dst",
    "four bytes are written to a buffer whose only usage is VERTEX",
    rejected_by=["accepted"],
    passes=["centre", "background", "image", "coverage"],
)
