"""The article's sizes, its four conditions and its protocol."""

from itertools import product

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.mirrors import reflectances

WIDTH = 128
RAYS = WIDTH * WIDTH - 3
WORKGROUP = 64
GUARDS = 64
SENTINEL = 0xFFFFFFFF
PENDING = (0, 0, 0, -1)
ADDRESS_STRIDE = 4099
COUNTERS = ("count", "overflow", "processed", "invalid", "tail", "second")

MODES = ("scan", "queue")
ORDERS = ("grouped", "interleaved")
CONDITIONS = [f"{order}/{layout}" for order, layout in product(ORDERS, ("sequential", "permuted"))]

WARMUP = list(MODES) * 4
PAIRS = 30
MEASURED = [mode for pair in range(PAIRS) for mode in (MODES[::-1] if pair % 2 else MODES)]

NS_PER_MS = 1e6


def thread_order(order: str, survivors: ge.Array) -> ge.Array:
    others = np.setdiff1d(np.arange(RAYS), survivors)
    if order == "grouped":
        return np.concatenate([survivors, others])
    paired = np.column_stack([survivors[: len(others)], others])
    return np.concatenate([paired.ravel(), survivors[len(others) :]])


def material_addresses(layout: str) -> ge.Array:
    return np.arange(RAYS) * (ADDRESS_STRIDE if layout == "permuted" else 1) % RAYS


def material_table(layout: str) -> ge.Array:
    table = np.ones((RAYS, 4))
    table[material_addresses(layout), :3] = reflectances(np.arange(RAYS), WIDTH)
    return table


def as_image(results: ge.Array) -> ge.Array:
    """The last three pixels have no ray and stay black."""
    return np.pad(results[:RAYS], ((0, WIDTH * WIDTH - RAYS), (0, 0))).reshape(WIDTH, WIDTH, 4)


def display(image: ge.Array) -> ge.Array:
    return srgb_codes(image[..., :3])
