"""How frames reach the record: the first whole, later ones as what differs from it.

Nothing is lost, and nine frames of incompressible floats take the room of two.
"""

import numpy as np

import gpu_evidence.api as ge

from .rasteriser import Frame
from .scene import SIZE

FORMATS = {"colour": "rgba8unorm", "auxiliary": "rgba32float", "depth": "depth32float"}
_USAGE = "RENDER_ATTACHMENT | COPY_SRC | TEXTURE_BINDING"
FIRST, LATER = (
    {name: ge.Texture(SIZE, SIZE, kind, _USAGE) for name, kind in FORMATS.items()} for _ in range(2)
)

# No frame holds this word: it is a NaN that no GPU makes, and as a colour it is not opaque.
_UNCHANGED = 0x7FA5A5A5
# Six planes of words, read as bytes because those are stored more tightly.
_SHAPE = (6 * SIZE, SIZE, 4)
_PLANES = ge.Buffer(int(np.prod(_SHAPE)))
_PIPELINE = ge.ComputePipeline(ge.Shader("changes.wgsl"), constants={"unchanged": _UNCHANGED})
_BINDINGS: dict[int, ge.Texture | ge.Buffer] = dict(
    enumerate([*FIRST.values(), *LATER.values(), _PLANES])
)

READ_CHANGES: list[ge.Step] = [
    ge.Dispatch(_PIPELINE, _BINDINGS, (SIZE // 8, SIZE // 8)),
    ge.Read("changes", _PLANES, "uint8", _SHAPE),
]


def first_frame(case: ge.CaseResult) -> Frame:
    return Frame(case["colour"], case["auxiliary"], case["depth"].reshape(SIZE, SIZE))


def later_frame(case: ge.CaseResult, first: Frame) -> Frame:
    parts = [part.view(np.uint32) for part in vars(first).values()]
    changes = np.moveaxis(case["changes"].view(np.uint32).reshape(-1, SIZE, SIZE), 0, -1)
    words = np.ascontiguousarray(np.where(changes == _UNCHANGED, np.dstack(parts), changes))
    floats = words.view(np.float32)
    return Frame(words.view(np.uint8)[..., :4], floats[..., 1:5], floats[..., 5])
