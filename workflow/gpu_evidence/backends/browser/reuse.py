"""Keeps a browser open from one program to the next, for as long as it is as good as new."""

from contextlib import ExitStack
from typing import NamedTuple

from ...pipeline.settings import Settings
from .launch import Chrome, launch


class _Kept(NamedTuple):
    chrome: Chrome
    settings: Settings
    closing: ExitStack


_kept: list[_Kept] = []


def open_browser(settings: Settings, running: ExitStack) -> Chrome:
    """The one that was kept, or a new one. It closes with `running`."""
    if _kept:
        kept = _kept.pop()
        running.enter_context(kept.closing)
        if kept.settings == settings and kept.chrome.has_its_first_gpu_process():
            return kept.chrome
        kept.closing.close()
    return running.enter_context(launch(settings))


def keep_browser(chrome: Chrome, settings: Settings, running: ExitStack) -> None:
    _kept.append(_Kept(chrome, settings, running.pop_all()))


def close_kept_browser() -> None:
    while _kept:
        _kept.pop().closing.close()
