"""Bugs that are planted in the tuned queue."""

import gpu_evidence.api as ge

_CHECKSUMS = ["same_results", "sample"]
SLOT_AS_ID = ge.Bug(
    "slot_as_id",
    "a ray takes its queue slot for its id",
    patch={"id = incoming[slot];": "id = slot;"},
    rejected_by=_CHECKSUMS,
)
BUGS = [
    SLOT_AS_ID,
    ge.Bug(
        "state_left_behind",
        "one of a ray's nine floats does not move with it",
        patch={"unpack2x16float(words.b).y": "0.0"},
        rejected_by=_CHECKSUMS,
    ),
    ge.Bug(
        "lost_tail",
        "the queue's last workgroup is skipped unless it is full",
        patch={"start < waiting;": "start + THREADS <= waiting;"},
        rejected_by=_CHECKSUMS,
    ),
]
