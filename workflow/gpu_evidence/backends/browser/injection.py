"""The script that runs first in every window, frame and worker of an existing page."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ... import api as ge
from ...paths import LIBRARY

MARKER = "gpu-evidence:"
"""Starts a line on the console that is meant for the driver."""

_MODULES = Path(__file__).with_name("injected")
_EVERYWHERE = [
    "workers.js",
    "chance.js",
    "gpu_watch.js",
    "gpu_read.js",
    "canvases.js",
    "pending.js",
    "clock.js",
    "videos.js",
    "stopwatch.js",
    "probe.js",
    "writes.js",
    # Last, so as to be asked first: a probe's copies must find the uploads done.
    "uploads.js",
]
_RECORDER = ["recorder_tape.js", "recorder_idl.js", "recorder.js"]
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
    code = _code([LIBRARY / "page/player/identity.js", "hooks.js", "arguments.js"])
    if options.get("recording"):
        # First, so as to stand nearest to the browser, and in a block for the sake of its names.
        code += f"{{\n{_code(_RECORDER)}}}\n"
    return _installing(code + _code(_EVERYWHERE), settings, unless="globalThis.gpuEvidence")


def window_script(walkthrough: ge.Walkthrough, markup: str, **options: object) -> str:
    """The witness of the top window, whose entry has this `markup`."""
    watched = ge.WaitForText | ge.CaptureText
    selectors = {
        "steps": [step.selector for step in walkthrough.steps if isinstance(step, watched)],
        "failures": list(walkthrough.fails_on or {}),
    }
    settings = {"markup": markup, "selectors": selectors}
    witness = _installing(_code(["witness.js"]), settings, unless="self !== top")
    return realm_script(walkthrough, **options) + witness


def worker_with(script: str, source: bytes) -> bytes:
    """Each module of a worker gets the script, because the one imported first runs first."""
    text = source.decode("utf-8-sig", "replace")
    return re.sub(_OPENING, lambda opening: f"{opening[0]}\n;{script}", text, count=1).encode()


def _code(modules: Sequence[Path | str]) -> str:
    code = "\n".join((_MODULES / module).read_text("utf-8") for module in modules)
    return re.sub(r"^(import [^;]*;|export )", "", code, flags=re.MULTILINE)


def _installing(code: str, settings: object, unless: str) -> str:
    """One classic script, because a module would run after the page's own."""
    start = f'"use strict"; if ({unless}) return; const settings = {json.dumps(settings)};'
    return f"(function install() {{ {start}\n{code}\n}})();\n"
