"""Which of an existing page's files may be published without more ado."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from .folder import files_under

SITE = "site"
"""The folder that holds those files in a page."""


class Listing(NamedTuple):
    """Files by their paths in the site."""

    public: dict[str, Path]
    private: dict[str, Path]
    """Ignored by git, or behind a link that leads out. One counts only if the page loads it."""


def list_site(site: Path) -> Listing:
    listing, root = Listing({}, {}), site.resolve()
    ignored = ignored_in(root) if root.is_dir() else set()
    for file in files_under(site):
        real = file.resolve()
        is_public = real.is_relative_to(root) and ignored.isdisjoint((real, *real.parents))
        (listing.public if is_public else listing.private)[file.relative_to(site).as_posix()] = file
    return listing


def ignored_in(root: Path, only: Collection[str] = ()) -> set[Path]:
    """`only` limits the search to those entries of `root`."""
    command = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"]
    command += [f":(literal){name}" for name in only]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        # Without git to read the rules, every file might be one that they mean.
        above = any((folder / ".gitignore").exists() for folder in (root, *root.parents))
        searched = [root / name for name in only] or [root]
        return {root} if above or any(any(f.rglob(".gitignore")) for f in searched) else set()
    return {root / os.fsdecode(name) for name in listed.split(b"\0") if name}
