"""Measures an existing page by its walkthrough."""

import json
from collections import UserDict
from pathlib import Path
from typing import Any

import msgspec
from playwright.sync_api import Error, Page, Response, Route

from ... import api as ge
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import WALKTHROUGH_CASE, Adapter, CaseRecord, GpuError, Record
from ...experiment.folder import ExperimentFolder
from ...experiment.loader import load
from ...experiment.site import entry_file
from ...experiment.site_listing import SITE
from ...paths import LIBRARY
from ...redaction import without_paths
from ..assignment import Assignment
from .launch import launch
from .server import serving
from .walker import Stopped, Walker

_MOST_PROBLEMS = 20
_LONGEST_MESSAGE = 2000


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
    walkthrough = load(folder, "walkthrough", "walkthrough", ge.Walkthrough)
    problems: list[GpuError] = []
    with serving(site) as address, launch(settings) as chrome:
        page = chrome.browser.new_page()
        page.set_default_timeout(1000 * walkthrough.patience)
        _watch(page, address, problems)
        markup = site[entry_file(walkthrough)].decode("utf-8", "replace")
        page.add_init_script(_witness_script(markup, walkthrough))
        walker = Walker(page, walkthrough, problems)
        page.goto(f"{address}/{walkthrough.entry.removeprefix('/')}")
        _walk(folder, walker, walkthrough, problems)
        state = walker.witness("state")
        problems += msgspec.convert(state["errors"], list[GpuError])
        if not state["adapters"]:
            reasons = "".join(f" {problem.message}" for problem in problems[:3])
            raise SetupError(f"the page never got a WebGPU device outside a worker.{reasons}")
        adapters = [msgspec.convert(found, Adapter) for found in state["adapters"]]
        if any(adapter != adapters[0] for adapter in adapters):
            raise SetupError("the page used more than one adapter, so no target can name it")
        errors = [
            GpuError(p.kind, _public(p.message, address), p.place)
            for p in problems[:_MOST_PROBLEMS]
        ]
        record = Record(
            experiment=folder.name,
            sources="",
            reads=sorted(site.requested),
            scale=settings.scale,
            backend=assignment.backend,
            adapter=chrome.confirm(adapters[0]),
            clock=settings.clock,
            versions=chrome.versions,
            hidden=state["hidden"],
            cases=[CaseRecord(WALKTHROUGH_CASE, errors=errors)],
        )
    return record, {f"{WALKTHROUGH_CASE}/{name}": data for name, data in walker.captures.items()}


def _public(message: str, address: str) -> str:
    """The page's own files keep their names, without our address in front."""
    return without_paths(message).replace(address, "")[:_LONGEST_MESSAGE]


def _witness_script(markup: str, walkthrough: ge.Walkthrough) -> str:
    """One classic script, because a module would run after the page's own."""
    identify = (LIBRARY / "page/player/identity.js").read_text("utf-8").replace("export ", "")
    witness = Path(__file__).with_name("witness.js").read_text("utf-8")
    watched = (
        s.selector for s in walkthrough.steps if isinstance(s, ge.WaitForText | ge.CaptureText)
    )
    selectors = {"steps": list(watched), "failures": list(walkthrough.fails_on or {})}
    given = f"const [markup, selectors] = {json.dumps([markup, selectors])};"
    return "\n".join(["{", identify, given, witness, "}"])


def _walk(
    folder: ExperimentFolder, walker: Walker, walkthrough: ge.Walkthrough, problems: list[GpuError]
) -> None:
    place = ""
    try:
        for index, step in enumerate(walkthrough.steps):
            place = f"{folder.relative(step.origin[0])}:{step.origin[1]}"
            walker.take(step, walkthrough.steps[index + 1 :])
        walker.finish()
    except (Stopped, Error) as stop:
        if message := str(stop).partition("\nCall log")[0]:
            problems.append(GpuError("PageFailure", message, place))


def _watch(page: Page, address: str, problems: list[GpuError]) -> None:
    def note(kind: str, message: str) -> None:
        problems.append(GpuError(kind, message))

    def answered(response: Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            note("RequestFailed", f"{response.url}: {response.status}")

    def refuse(route: Route) -> None:
        note("RequestFailed", f"{route.request.url} is outside the folder, so it has no hash")
        route.abort()

    page.route(lambda url: not url.startswith(f"{address}/"), refuse)
    page.on("response", answered)
    page.on("pageerror", lambda error: note("UncaughtError", error.message))
