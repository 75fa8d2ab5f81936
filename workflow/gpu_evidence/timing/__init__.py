"""The timing protocol and its statistics, shared by every backend and by `timings`."""
