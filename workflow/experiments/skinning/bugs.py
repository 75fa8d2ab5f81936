"""From a rig to what the blend is given: the right way, and four wrong ones."""

from collections.abc import Callable
from dataclasses import replace

import gpu_evidence.api as ge

from .scene import Rig
from .skin import Skin, bind_inverse

Preparation = Callable[[Rig], tuple[Skin, ge.Array]]


def correct(rig: Rig) -> tuple[Skin, ge.Array]:
    return rig.skin, rig.world @ bind_inverse(rig.bind)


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


BUGS: dict[str, Preparation] = {
    bug.__name__: bug
    for bug in (inverse_omitted, order_reversed, weights_exchanged, palette_transposed)
}
