"""Times one batch of an open page's frames or calls."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from wgpu import TextureAspect, TextureFormat

from ...paths import LIBRARY
from ...program.formats import texels_of
from .clock import FRAME_MS
from .inputs import Stopped
from .observer import ask
from .tab import Tab

_MOST_STAMPED_PASSES = 2048


class Batch(NamedTuple):
    row: list[int]
    """Encode ns, wait ns, and a pair of timestamps that are the GPU's busy time apart."""
    passes: int
    spans: int
    """How many spans that time is the sum of."""


def stopwatch_settings() -> dict[str, object]:
    """What a tab needs as its option `stopwatch`, for its batches to be timed."""
    marker = (LIBRARY / "program/marker.wgsl").read_text("utf-8")
    return {"marker": marker, "blocks": {name: _writable_blocks(name) for name in TextureFormat}}


def _writable_blocks(format: str) -> dict[str, dict[str, int]]:
    """The block of texels of each aspect that `writeTexture` takes."""
    blocks = {}
    for aspect in TextureAspect:
        part = aspect.removesuffix("-only")
        # WebGPU takes no depth of 32 bits, since it could lie outside 0 to 1.
        if part not in f"all {format}" or (format.startswith("depth32") and part != "stencil"):
            continue
        with suppress(ValueError):
            texels = texels_of(format, aspect)
            width, height = texels.block
            blocks[aspect] = {"width": width, "height": height, "bytes": texels.block_bytes}
    return blocks


def time_batch(tab: Tab, call: str | None, repeats: int) -> Batch:
    """Without a call, the page's own frames are the work."""
    observer = tab.observer
    observer.ask_all("startBatch")
    start = time.perf_counter_ns()
    if call:
        _repeat_call(tab, call, repeats)
    else:
        observer.ask_all("repeatFrames", repeats, FRAME_MS)
    realms = [answer for _, answer in observer.ask_all("endBatch")]
    devices = [device for realm in realms for device in realm["devices"]]
    if not devices:
        observer.ask_all("settle")
    wall = time.perf_counter_ns() - start
    observer.ask_all("present")
    tab.walker.check_page()
    encode = min(1000 * round(1000 * sum(realm["milliseconds"] for realm in realms)), wall)
    if not devices:
        return Batch([encode, wall - encode], 0, 0)
    _require_whole(devices, call or "a frame")
    spans = [[(int(a), int(b)) for a, b in device["spans"]] for device in devices]
    first = min((start for some in spans for start, _ in some), default=0)
    row = [encode, wall - encode, first, max(first + sum(map(busy_time, spans)), 0)]
    return Batch(row, sum(device["passes"] for device in devices), sum(map(len, spans)))


def busy_time(spans: Iterable[tuple[int, int]]) -> int:
    """How long at least one of them lasted. A clock that ran backwards gives a negative time."""
    busy, reached = 0, 0
    for start, end in sorted(spans):
        if end < start:
            return end - start
        busy += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return busy


def _repeat_call(tab: Tab, call: str, repeats: int) -> None:
    top = tab.page.main_frame
    ask(top, "repeatCall", call, repeats)
    outcome = ask(top, "callsOutcome") or tab.walker.wait(
        lambda: ask(top, "callsOutcome"), f"{call} did not end"
    )
    if "thrown" in outcome:
        raise Stopped(f"{call} threw {outcome['thrown']}")


def _require_whole(devices: list[dict[str, Any]], work: str) -> None:
    if any(device["passes"] > _MOST_STAMPED_PASSES for device in devices):
        raise Stopped(
            f"{work} has more than the {_MOST_STAMPED_PASSES} passes that can be timed. "
            "The uploads before each submission count as two"
        )
    if any(device["submitted"] < device["passes"] for device in devices):
        raise Stopped(f"{work} encodes passes that it does not submit. Make it await its result")
    if not any(device["works"] for device in devices):
        raise Stopped(f"{work} submits no work when it is repeated, so there is nothing to time")
