"""The CPU's frames. Vertices are snapped to 1/256 pixel, as in the article."""

import gpu_evidence.api as ge

from .rasteriser import Frame, render
from .scene import matrices

SUBPIXELS = 256


def reference(scale: ge.Scale) -> dict[str, ge.Array]:
    objects = matrices()
    frame = render(objects, SUBPIXELS)
    return {"matrices": objects, "colour": frame.colour, "auxiliary": frame.auxiliary}


def saved_frame(reference: ge.Reference) -> Frame:
    return Frame(reference["colour"], reference["auxiliary"], reference["auxiliary"][..., 2])


def models(reference: ge.Reference) -> dict[str, Frame]:
    """The frame under each way in which adapters are known to place vertices.

    A frame takes milliseconds to draw and 140 KB to keep, so only the article's is saved.
    """
    return {
        "1/256": saved_frame(reference),
        "1/16": render(reference["matrices"], 16),
        "unrounded": render(reference["matrices"], None),
    }
