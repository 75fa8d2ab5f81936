"""WGSL itself: tokens, syntax, names, types, constants and rewrites. Nothing here needs a GPU."""
