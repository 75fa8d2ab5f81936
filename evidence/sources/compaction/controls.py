"""Bugs that are planted in the two kernels, each with the job that shows it."""

import gpu_evidence.api as ge

from .scene import LISTED, MANY_TILES, MIXED, NO_WAITING, OVERFLOWING

BUGS = [
    ge.Bug(
        "lost_tail",
        "a last tile that is not full is skipped",
        patch={"tile * TILE >= parameters.length": "(tile + 1u) * TILE > parameters.length"},
        options={"job": LISTED},
        rejected_by=["count", "items"],
        passes=["no_holes", "no_strays"],
    ),
    ge.Bug(
        "rows_ignored",
        "past 65,535 workgroups, the second row repeats the first",
        patch={"group.y * groups.x + group.x": "group.x"},
        options={"job": MANY_TILES},
        rejected_by=["count", "items"],
        passes=["no_holes", "no_strays"],
    ),
    ge.Bug(
        "silent_overflow",
        "items that find no room are not reported",
        patch={"atomicAdd(&tally.dropped, count - room);": ""},
        options={"job": OVERFLOWING},
        rejected_by=["overflow"],
        passes=["count", "no_strays"],
    ),
    ge.Bug(
        "wrong_item",
        "one item in four is replaced by another, which leaves the count right",
        patch={"= four.items[1];": "= four.items[0];"},
        options={"job": LISTED},
        rejected_by=["items"],
        passes=["count", "overflow", "no_holes", "no_strays"],
    ),
    ge.Bug(
        "shared_start",
        "every tile writes to the start of the output",
        patch={"slots = start + places;": "slots = places;"},
        options={"job": LISTED},
        rejected_by=["no_holes", "items"],
        passes=["count", "overflow"],
    ),
    ge.Bug(
        "out_of_order",
        "two thirds of each tile change places, which leaves the right items",
        patch={"vec3u(0u, sums.x, sums.x + sums.y)": "vec3u(sums.y, 0u, sums.x + sums.y)"},
        options={"job": MIXED},
        rejected_by=["items"],
        passes=["count", "overflow", "no_holes", "no_strays"],
    ),
    ge.Bug(
        "short_recount",
        "a tile that is counted by a later one loses its last third",
        patch={"i < first + 3u * THREADS": "i < first + 2u * THREADS"},
        options={"job": MIXED, "overrides": NO_WAITING},
        rejected_by=["count", "items"],
        passes=["overflow"],
    ),
]
