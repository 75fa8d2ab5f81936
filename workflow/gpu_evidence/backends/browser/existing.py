"""Measures an existing page by its walkthrough."""

from collections import UserDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import unquote

import msgspec
from playwright.sync_api import Browser, Error, Page, Route

from ... import api as ge
from ...api.walkthrough import SECOND_VISIT
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import (
    FAILURE_SCREENSHOT,
    NO_SUBMISSION,
    WALKTHROUGH_CASE,
    Adapter,
    CaseRecord,
    GpuError,
    Record,
)
from ...experiment.folder import ExperimentFolder
from ...experiment.loader import load_walkthrough
from ...experiment.site import entry_file
from ...experiment.site_listing import SITE
from ...paths import LIBRARY
from ...redaction import without_paths
from .. import machine
from ..assignment import Assignment
from .injection import realm_script, window_script, worker_with
from .launch import launch
from .observer import Observer
from .screenshots import decode_png
from .server import content_type, serving
from .walker import Stopped, Walker

_MOST_PROBLEMS = 20
_LONGEST_MESSAGE = 2000
_SCREENSHOT_PATIENCE_MS = 5000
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


@dataclass(frozen=True)
class Visit:
    case: CaseRecord
    captures: Arrays
    adapters: list[Adapter]
    hidden: bool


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
        seen = look()
        if walkthrough.visits_twice and not seen.case.errors:
            add_second_visit(seen, look())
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
            hidden=seen.hidden,
            cases=[seen.case],
        )
    return record, {f"{WALKTHROUGH_CASE}/{name}": data for name, data in seen.captures.items()}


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
) -> Visit:
    """Serves the site and takes the steps. `name_file` shortens the path of a step's source."""
    for_workers = partial(worker_with, realm_script(walkthrough))
    markup = site[entry_file(walkthrough)].decode("utf-8", "replace")
    width, height = walkthrough.viewport
    with (
        serving(site, for_workers=for_workers, isolated=isolated) as address,
        browser.new_context(
            viewport={"width": width, "height": height}, timezone_id="UTC"
        ) as context,
    ):
        observer = Observer(context, walkthrough.expected_errors)
        context.set_default_timeout(1000 * walkthrough.patience)
        context.add_init_script(window_script(walkthrough, markup))
        context.route(
            lambda url: not url.startswith(f"{address}/"),
            lambda route: _stand_in_for_cdn(route, site, walkthrough, observer),
        )
        page = context.new_page()
        walker = Walker(page, walkthrough, observer)
        page.goto(f"{address}/{walkthrough.entry.removeprefix('/')}")
        _walk(walker, walkthrough, observer, name_file)
        hidden = walker.witness("state")["hidden"]
        if not observer.work.submissions:
            observer.note(NO_SUBMISSION)
        case = CaseRecord(
            WALKTHROUGH_CASE,
            errors=_public_errors(observer.problems, address),
            expected_errors=_public_errors(observer.expected, address),
            infinities=walker.infinities,
            work=observer.work,
            read_from_gpu=walker.read_from_gpu,
        )
        if case.errors:
            case.console = [_public(line, address) for line in observer.console]
            _picture_the_failure(page, walker.captures)
        return Visit(case, walker.captures, observer.adapters, hidden)


def _walk(
    walker: Walker, walkthrough: ge.Walkthrough, observer: Observer, name_file: Callable[[str], str]
) -> None:
    place = ""
    try:
        for index, step in enumerate(walkthrough.steps):
            place = f"{name_file(step.origin[0])}:{step.origin[1]}"
            walker.take(step, walkthrough.steps[index + 1 :])
        walker.finish()
    except (Stopped, Error) as stop:
        if message := str(stop).partition("\nCall log")[0]:
            observer.problems.append(GpuError("PageFailure", message, place))


def _stand_in_for_cdn(
    route: Route, site: Mapping[str, bytes], walkthrough: ge.Walkthrough, observer: Observer
) -> None:
    url = route.request.url
    name = walkthrough.local_copy(unquote(url.partition("?")[0]))
    if name is None:
        cause = "is outside the folder, so it has no hash. `cdn=` can name a copy of it"
    elif (content := site.get(name)) is None:
        cause = f"is mapped to {name}, which the folder lacks"
    else:
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": content_type(name)}
        headers["Cross-Origin-Resource-Policy"] = "cross-origin"
        return route.fulfill(body=content, headers=headers)
    observer.note(GpuError("RequestFailed", f"{url} {cause}"))
    return route.abort()


def _picture_the_failure(page: Page, captures: Arrays) -> None:
    # A page that is too broken to draw has its errors to show.
    with suppress(Error):
        captures[FAILURE_SCREENSHOT] = decode_png(page.screenshot(timeout=_SCREENSHOT_PATIENCE_MS))


def _adapter_on_offer(browser: Browser) -> Adapter:
    """If the page took no device, that is its own failure only where there is one to take."""
    with serving(LIBRARY / "page") as address, browser.new_page() as page:
        page.goto(f"{address}/player/identity.js")
        identity = page.evaluate(_ASK_FOR_AN_ADAPTER)
    if not identity:
        raise SetupError(f"Chrome offers no WebGPU adapter. {machine.INSTALL_BROWSER}")
    return msgspec.convert(identity, Adapter)


def _public_errors(errors: list[GpuError], address: str) -> list[GpuError]:
    return [GpuError(e.kind, _public(e.message, address), e.place) for e in errors[:_MOST_PROBLEMS]]


def _public(message: str, address: str) -> str:
    """The page's own files keep their names, without our address in front."""
    return without_paths(message).replace(address, "")[:_LONGEST_MESSAGE]
