"""The scripts of the live pages, which the evidence holds once for all of them.

Their folder is named by their hash, so a page that is not built again keeps its own player.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from .hashes import digest

INDEX = "index.html"

_FOLDERS = ("player/", "ui/", "verdict/")
# No experiment has a dot in its name.
_PREFIX = "scripts."
_LINK = re.compile(rb'"(?:\.\./)+(scripts\.[0-9a-f]+)/ui/')


def is_script(name: str) -> bool:
    """Of a file in a built page."""
    return name.startswith(_FOLDERS)


def scripts_unit(hashes: Mapping[str, str]) -> str:
    return f"pages/{_PREFIX}{digest(sorted(hashes.items()))[:12]}"


def is_scripts_unit(unit: str) -> bool:
    return unit.startswith(f"pages/{_PREFIX}")


def linked(index: Path, page: str, scripts: str) -> bytes:
    """A built page's `index.html`, for the unit `page` with its scripts in the unit `scripts`."""
    path = "../" * page.count("/") + scripts.removeprefix("pages/")
    return index.read_bytes().replace(b'"./ui/', f'"{path}/ui/'.encode())


def scripts_of(index: Path) -> str | None:
    """The unit that a published page links to. One of format 1 has its scripts beside it."""
    link = _LINK.search(index.read_bytes())
    return f"pages/{link[1].decode()}" if link else None
