"""Each file of the report starts by saying what drew it and from what, so that it can be reused."""

from functools import cache
from pathlib import Path

import pygments

from ..evidence.hashes import digest
from ..pipeline.code_hashes import code_hash

MAKER = "gpu-evidence report"
_HEAD_BYTES = 300


@cache
def version() -> str:
    return f"{MAKER} {digest(code_hash('report'), pygments.__version__)[:16]}"


def stamp(*inputs: object) -> str:
    return f"{version()} {digest(*inputs)[:16]}"


def starts_with(file: Path, words: str) -> bool:
    with file.open("rb") as opened:
        return words.encode() in opened.read(_HEAD_BYTES)
