"""Opens a page that has no experiment yet, to see what it loads and what there is to capture."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Error

from ... import api as ge
from ...api.page_checks import unlike_the_first
from ...api.walkthrough import AdvanceFrames
from ...evidence.hashes import is_plain_path
from ...evidence.record import GpuError
from ...experiment.folder import is_hidden
from ...pipeline.settings import Settings
from .captures import DETACHED_CANVASES, Unreadable, find_resources, read_resource
from .inputs import Stopped
from .launch import launch
from .recording.tapes import LIMITS
from .tab import Tab, opened

_FRAMES = (3, 30, 100, 300)
_MOST_CANVASES = 8
_PATIENCE = 20


class Look(NamedTuple):
    loaded: set[str]
    missing: set[str]
    frames: int
    canvas: ge.CaptureCanvas | None
    """The first that shows more than one colour, or else the first of all."""
    is_flat: bool
    reads_back: bool
    errors: list[GpuError]


class _OnDisk(Mapping[str, bytes]):
    """Reads only what is asked for, since the folder may hold anything."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.loaded: set[str] = set()
        self.missing: set[str] = set()

    def __getitem__(self, name: str) -> bytes:
        if not is_plain_path(name) or any(map(is_hidden, name.split("/"))):
            raise KeyError(name)
        if not (self._root / name).is_file():
            self.missing.add(name)
            raise KeyError(name)
        self.loaded.add(name)
        return (self._root / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.loaded)

    def __len__(self) -> int:
        return len(self.loaded)


def look_at(root: Path, entry: str) -> Look:
    site, steps = _OnDisk(root), [ge.CaptureCanvas("canvas")]
    walkthrough = ge.Walkthrough(folder="", entry=entry, steps=steps, patience=_PATIENCE)
    with (
        launch(Settings()) as chrome,
        opened(chrome.browser, site, walkthrough, recording=LIMITS) as tab,
    ):
        frames, canvas, reads_back = _FRAMES[0], None, False
        is_flat, end = False, time.monotonic() + _PATIENCE
        try:
            for before, frames in zip((0, *_FRAMES), _FRAMES, strict=False):
                tab.walker.take(AdvanceFrames(frames - before), [])
                reads_back = any(count for _, count in tab.observer.ask_all("bytesRead"))
                canvas, is_flat = _best_canvas(tab)
                has_result = not is_flat if canvas else reads_back
                if has_result or time.monotonic() > end:
                    break
            tab.walker.finish()
        except (Stopped, Unreadable, Error) as stop:
            tab.note_failure(stop, "")
        errors = tab.seen().case.errors
    missing = site.missing - {"favicon.ico"}
    return Look(site.loaded, missing, frames, canvas, is_flat, reads_back, errors)


def _best_canvas(tab: Tab) -> tuple[ge.CaptureCanvas | None, bool]:
    """Also whether it is one flat colour. A detached one counts only if there is no other."""
    for selector in ("canvas", DETACHED_CANVASES):
        first = ge.CaptureCanvas("canvas", selector)
        drawn = find_resources(tab.observer, first)[:_MOST_CANVASES]
        for index, found in enumerate(drawn):
            pixels, _ = read_resource(found, first)
            if unlike_the_first(pixels, opaque=found.described["opaque"]):
                return ge.CaptureCanvas("canvas", selector, index=index), False
        if drawn:
            return first, True
    return None, False
