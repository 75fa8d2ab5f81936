"""Assembles an existing page, with the files that the reference makes for it."""

import html
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np

from .. import api as ge
from ..errors import SetupError
from ..evidence.hashes import is_plain_path
from .folder import ExperimentFolder
from .site_listing import SITE, list_site

_FORWARD = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={address}">
<title>{name}</title>
<a href="{address}">{name}</a>
"""


def entry_file(walkthrough: ge.Walkthrough) -> str:
    return _file_at(walkthrough.entry)


def _file_at(address: str) -> str:
    name = unquote(urlsplit(address).path).removeprefix("/")
    return f"{name}index.html" if not name or name.endswith("/") else name


def site_folder(folder: ExperimentFolder, walkthrough: ge.Walkthrough) -> Path:
    return Path(os.path.normpath(folder.path / walkthrough.folder))


def site_files(
    folder: ExperimentFolder,
    walkthrough: ge.Walkthrough,
    reference: ge.Reference,
    *,
    private: bool = True,
) -> dict[str, bytes]:
    """Without `private`, only the files that may be published though the page never loads them."""
    place = f"{folder.name}/{folder.walkthrough_module}.py"
    source = site_folder(folder, walkthrough)
    listing = list_site(source)
    files = listing.public | listing.private
    if source == folder.path or not files or not set(files.values()) <= folder.files:
        raise SetupError(
            f"{place}: the folder {walkthrough.folder!r} has no files, or is not named in a plain "
            'string such as "site" or "../../dist"'
        )
    wanted = files if private else listing.public
    contents = {name: file.read_bytes() for name, file in wanted.items()}
    for name, made in (walkthrough.files(reference) if walkthrough.files else {}).items():
        raw = made.tobytes() if isinstance(made, np.ndarray) else made
        contents[name] = raw.encode() if isinstance(raw, str) else raw
    compared = (walkthrough.entry_of(c, v) for c in walkthrough.comparisons for v in c.variants)
    for entry in map(_file_at, (walkthrough.entry, *compared)):
        if entry not in contents and entry not in files:
            raise SetupError(f"{place}: the entry {entry!r} is not in {walkthrough.folder!r}")
    for name in contents:
        if not is_plain_path(name):
            raise SetupError(f"{place}: {name!r} is not a plain path inside the site")
    address = html.escape(f"{SITE}/{walkthrough.entry.removeprefix('/')}")
    forward = _FORWARD.format(address=address, name=folder.name).encode()
    return {f"{SITE}/{name}": data for name, data in contents.items()} | {"index.html": forward}
