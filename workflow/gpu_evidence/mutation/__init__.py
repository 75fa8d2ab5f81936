"""One-token bugs in the shaders of an experiment, to see which of them its checks miss."""
