"""Python's collector and C's allocator, tuned for a process that is all ours."""

import gc

# glibc learns no limit above 32 MiB.
_LARGEST_KEPT_BYTES = 31 << 20


def tune_memory() -> None:
    # Modules and syntax trees are no garbage, and walking them is a fifth of a short command.
    gc.freeze()
    gc.set_threshold(10_000)
    # Once it has freed one block this large, glibc keeps the memory of smaller ones. Otherwise it
    # returns each of NumPy's temporaries to the system, and pays page faults for the next.
    bytes(_LARGEST_KEPT_BYTES)
