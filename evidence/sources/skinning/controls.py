"""The planted bugs: four in what the blend is given, one in the shader and two in refusals."""

from collections.abc import Callable
from dataclasses import replace

import gpu_evidence.api as ge

from .scene import Rig, correct
from .skin import Skin, bind_inverse

Preparation = Callable[[Rig], tuple[Skin, ge.Array]]


def inverse_omitted(rig: Rig) -> tuple[Skin, ge.Array]:
    return rig.skin, rig.world


def order_reversed(rig: Rig) -> tuple[Skin, ge.Array]:
    return rig.skin, bind_inverse(rig.bind) @ rig.world


def weights_exchanged(rig: Rig) -> tuple[Skin, ge.Array]:
    skin, palette = correct(rig)
    return replace(skin, weights=skin.weights[:, ::-1]), palette


def palette_transposed(rig: Rig) -> tuple[Skin, ge.Array]:
    skin, palette = correct(rig)
    return skin, palette.swapaxes(1, 2)


# A symptom holds the largest errors that the bug should cause.
PALETTE_BUGS = [
    ge.Bug(
        "inverse_omitted",
        "the palette leaves out the inverse bind matrix",
        options={"prepare": inverse_omitted},
        rejected_by=["bind_pose", "positions", "heights", "end_rings", "hand"],
        passes=["radii"],
        symptom={"hand": 0.5, "heights": 2},
    ),
    ge.Bug(
        "order_reversed",
        "the inverse bind matrix is applied last",
        options={"prepare": order_reversed},
        rejected_by=["hand"],
        passes=["bind_pose", "positions", "heights", "radii", "end_rings"],
        symptom={"hand": 0.5**0.5},
    ),
    ge.Bug(
        "weights_exchanged",
        "each joint gets the other's weight",
        options={"prepare": weights_exchanged},
        rejected_by=["positions", "end_rings"],
        passes=["bind_pose", "radii", "hand", "slot_order"],
        symptom={"quarter_turn": 2**0.5},
    ),
    ge.Bug(
        "palette_transposed",
        "the palette is transposed",
        options={"prepare": palette_transposed},
        rejected_by=["positions", "end_rings", "hand"],
        passes=["bind_pose", "radii"],
        symptom={"quarter_turn": 2, "half_turn": 0},
    ),
]
NO_BOUNDS_CHECK = ge.Bug(
    "no_bounds_check",
    "the spare threads of the last workgroup write too",
    patch={"id.x >= arrayLength(&points)": "false"},
    rejected_by=["guard", "bounds"],
    passes=["positions", "hand"],
)
WEIGHTS_UNCHECKED = ge.Bug(
    "weights_unchecked", "weights of 0.4 and 0.4 are blended as they are", rejected_by=["bad_input"]
)
WEIGHTS_RENORMALISED = ge.Bug(
    "weights_renormalised",
    "weights of 0.4 and 0.4 are quietly scaled to sum to 1",
    rejected_by=["bad_input"],
)
