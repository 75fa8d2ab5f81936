"""Python's cycle collector, tuned for a process that is all ours and does not live long."""

import gc


def collect_rarely() -> None:
    """Modules and syntax trees are no garbage, and walking them is a fifth of a short command."""
    gc.freeze()
    gc.set_threshold(10_000)
