"""How hard to compress."""

import zlib

_LARGE_BYTES = 8 << 20


def deflate_level(size: int) -> int:
    """On large arrays of floats the usual level takes three to seven times as long, for nothing."""
    return zlib.Z_BEST_SPEED if size > _LARGE_BYTES else zlib.Z_DEFAULT_COMPRESSION
