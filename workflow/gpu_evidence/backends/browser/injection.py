"""The script that runs first in every window, frame and worker of an existing page."""

import json
import re
from pathlib import Path

from ... import api as ge
from ...paths import LIBRARY

MARKER = "gpu-evidence:"
"""Starts a line on the console that is meant for the driver."""

_MODULES = Path(__file__).with_name("injected")
_EVERYWHERE = [
    "hooks.js",
    "workers.js",
    "chance.js",
    "gpu_watch.js",
    "gpu_read.js",
    "canvases.js",
    "pending.js",
    "clock.js",
    "stopwatch.js",
]
# What has to stay at the top of a script. It is written for Python and JavaScript alike.
_OPENING = r"""^(#!.*)?((\s|//.*\n|/\*([^*]|\*(?!/))*\*/)*["']use strict["'])?"""


def realm_script(walkthrough: ge.Walkthrough, **options: object) -> str:
    labels = {
        "Buffer": [s.label for s in walkthrough.steps if isinstance(s, ge.CaptureBuffer)],
        "Texture": [s.label for s in walkthrough.steps if isinstance(s, ge.CaptureTexture)],
    }
    settings = {
        "marker": MARKER,
        "opening": _OPENING,
        "labels": labels,
        "canvases": any(isinstance(step, ge.CaptureCanvas) for step in walkthrough.steps),
        "timed": walkthrough.timed,
        **options,
    }
    modules = [LIBRARY / "page/player/identity.js", *(_MODULES / name for name in _EVERYWHERE)]
    return _joined(modules, settings, unless="globalThis.gpuEvidence")


def window_script(walkthrough: ge.Walkthrough, markup: str, **options: object) -> str:
    """The witness of the top window, whose entry has this `markup`."""
    watched = ge.WaitForText | ge.CaptureText
    selectors = {
        "steps": [step.selector for step in walkthrough.steps if isinstance(step, watched)],
        "failures": list(walkthrough.fails_on or {}),
    }
    modules = [_MODULES / "witness.js"]
    witness = _joined(modules, {"markup": markup, "selectors": selectors}, unless="self !== top")
    return realm_script(walkthrough, **options) + witness


def worker_with(script: str, source: bytes) -> bytes:
    """Each module of a worker gets the script, because the one imported first runs first."""
    text = source.decode("utf-8-sig", "replace")
    return re.sub(_OPENING, lambda opening: f"{opening[0]}\n;{script}", text, count=1).encode()


def _joined(modules: list[Path], settings: object, unless: str) -> str:
    """One classic script, because a module would run after the page's own."""
    code = "\n".join(module.read_text("utf-8") for module in modules)
    code = re.sub(r"^(import [^;]*;|export )", "", code, flags=re.MULTILINE)
    start = f'"use strict"; if ({unless}) return; const settings = {json.dumps(settings)};'
    return f"(function install() {{ {start}\n{code}\n}})();\n"
