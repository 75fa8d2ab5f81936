"""Measures an existing page by its walkthrough."""

from collections import UserDict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
from playwright.sync_api import Browser

from ... import api as ge
from ...api.walkthrough import SECOND_VISIT
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.layout import RECORDING
from ...evidence.record import (
    FAILURE_SCREENSHOT,
    WALKTHROUGH_CASE,
    Adapter,
    Record,
    Recording,
)
from ...experiment.folder import ExperimentFolder
from ...experiment.loader import load_walkthrough
from ...experiment.site_listing import SITE
from ...paths import LIBRARY
from .. import machine
from ..assignment import Assignment
from .comparing import add_comparisons
from .launch import launch
from .recording.assembly import Recorded
from .recording.collection import PAGE_FAILED, collect
from .recording.tapes import LIMITS
from .server import serving
from .tab import Visit, opened

_ASK_FOR_AN_ADAPTER = """async () => {
  const adapter = await navigator.gpu?.requestAdapter();
  return adapter && (await import("/player/identity.js")).identify(adapter);
}"""


class _Site(UserDict[str, bytes]):
    """Remembers what the server was asked for, by the page or by its workers."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.requested: set[str] = set()
        super().__init__(files)

    def get(self, name: str, default: Any = None) -> Any:
        self.requested.add(name)
        return self.data.get(name, default)


def measure_existing_page(assignment: Assignment) -> tuple[Record, Arrays]:
    assert assignment.folder
    folder, settings = ExperimentFolder(assignment.folder), assignment.settings
    inside = (name for name in assignment.page if name.startswith(f"{SITE}/"))
    site = _Site({name.removeprefix(f"{SITE}/"): assignment.page[name] for name in inside})
    walkthrough = load_walkthrough(folder)
    with launch(settings) as chrome:
        # Isolation also sharpens the CPU's clock, which `clock=coarse` means to leave as it is.
        isolated = settings.clock == "fine" or not walkthrough.timed
        look = partial(visit, chrome.browser, site, walkthrough, folder.relative, isolated=isolated)
        seen = look(record=True)
        assert seen.recorded
        recording = seen.recorded.recording
        if walkthrough.visits_twice and not seen.case.errors:
            second = look(record=bool(recording.ordered_by_atomics))
            add_second_visit(seen, second)
            if second.recorded and seen.recorded.has_the_calls_of(second.recorded):
                recording = msgspec.structs.replace(recording, repeated=True)
        pacing = {"timed": assignment.timed, "quick": settings.scale == "quick"}
        period = add_comparisons(seen, chrome.browser, site, walkthrough, folder.relative, **pacing)
        adapter, *others = seen.adapters or [_adapter_on_offer(chrome.browser)]
        if any(other != adapter for other in others):
            raise SetupError("the page used more than one adapter, so no target can name it")
        record = Record(
            experiment=folder.name,
            sources="",
            reads=sorted(site.requested),
            scale=settings.scale,
            backend=assignment.backend,
            adapter=chrome.confirm(adapter),
            clock=settings.clock,
            versions=chrome.versions,
            timestamp_period_ns=period,
            hidden=seen.hidden,
            recording=recording,
            cases=[seen.case],
        )
    arrays = {f"{WALKTHROUGH_CASE}/{name}": data for name, data in seen.captures.items()}
    if seen.case.errors:
        record.recording = Recording(obstacle=PAGE_FAILED)
    elif seen.recorded.packed:
        arrays[RECORDING] = np.frombuffer(seen.recorded.packed, np.uint8)
    return record, arrays


def add_second_visit(first: Visit, second: Visit) -> None:
    """Keeps its errors, and those of its captures that do not rest on the page's word."""
    case = first.case
    case.errors, case.console = second.case.errors, second.case.console
    for name, data in second.captures.items():
        if name == FAILURE_SCREENSHOT:
            first.captures[name] = data
        elif data.ndim > 1 or name in second.case.read_from_gpu:
            first.captures[name + SECOND_VISIT] = data
    case.read_from_gpu += [name + SECOND_VISIT for name in second.case.read_from_gpu]
    case.infinities += [name + SECOND_VISIT for name in second.case.infinities]


def visit(
    browser: Browser,
    site: Mapping[str, bytes],
    walkthrough: ge.Walkthrough,
    name_file: Callable[[str], str],
    *,
    isolated: bool = True,
    record: bool = False,
) -> Visit:
    """Serves the site and takes the steps. `name_file` shortens the path of a step's source."""
    wants_readbacks = any(isinstance(step, ge.CaptureReadbacks) for step in walkthrough.steps)
    limits = LIMITS if (record or wants_readbacks) and not walkthrough.timed else None
    with opened(browser, site, walkthrough, isolated=isolated, recording=limits) as tab:
        tab.walk(name_file)
        recorded = Recorded(Recording(obstacle="a page that times itself is not recorded"))
        if limits:
            recorded = collect(tab)
        return replace(tab.seen(), recorded=recorded if record else None)


def _adapter_on_offer(browser: Browser) -> Adapter:
    """If the page took no device, that is its own failure only where there is one to take."""
    with serving(LIBRARY / "page") as address, browser.new_page() as page:
        page.goto(f"{address}/player/identity.js")
        identity = page.evaluate(_ASK_FOR_AN_ADAPTER)
    if not identity:
        raise SetupError(f"Chrome offers no WebGPU adapter. {machine.INSTALL_BROWSER}")
    return msgspec.convert(identity, Adapter)
