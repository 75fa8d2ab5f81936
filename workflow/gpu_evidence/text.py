"""Text files as editors, shells and spreadsheets save them."""

from charset_normalizer import from_bytes


def decode(data: bytes) -> str:
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise ValueError("this is not text in a known encoding; save it as UTF-8")
    return str(best)
