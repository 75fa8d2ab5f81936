"""An existing page, served and open in the browser, with our scripts in it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

from playwright.sync_api import Browser, Error, Page, Route

from ... import api as ge
from ...evidence.arrays import Arrays
from ...evidence.record import (
    FAILURE_SCREENSHOT,
    NO_SUBMISSION,
    WALKTHROUGH_CASE,
    Adapter,
    CaseRecord,
    GpuError,
)
from ...experiment.site import entry_file
from ...redaction import without_paths
from .injection import realm_script, window_script, worker_with
from .inputs import Stopped
from .observer import Observer
from .recording.assembly import Recorded
from .screenshots import decode_png
from .server import content_type, serving
from .walker import Walker

_MOST_PROBLEMS = 20
_LONGEST_MESSAGE = 2000
_SCREENSHOT_PATIENCE_MS = 5000


@dataclass(frozen=True)
class Visit:
    case: CaseRecord
    captures: Arrays
    adapters: list[Adapter]
    hidden: bool
    recorded: Recorded | None = None


@dataclass(frozen=True)
class Tab:
    page: Page
    walkthrough: ge.Walkthrough
    walker: Walker
    observer: Observer
    address: str

    def walk(self, name_file: Callable[[str], str]) -> None:
        """Takes the steps. `name_file` shortens the path of a step's source."""
        steps = self.walkthrough.steps
        place = ""
        try:
            for index, step in enumerate(steps):
                place = f"{name_file(step.origin[0])}:{step.origin[1]}"
                self.walker.take(step, steps[index + 1 :])
            self.walker.finish()
        except (Stopped, Error) as stop:
            self.note_failure(stop, place)

    def note_failure(self, stop: Exception, place: str) -> None:
        if message := str(stop).partition("\nCall log")[0]:
            self.observer.problems.append(GpuError("PageFailure", message, place))

    def seen(self) -> Visit:
        page, walker, observer, address = self.page, self.walker, self.observer, self.address
        hidden = walker.witness("state")["hidden"]
        if not observer.work.submissions:
            observer.note(NO_SUBMISSION)
        case = CaseRecord(
            WALKTHROUGH_CASE,
            errors=_public_errors(observer.problems, address),
            expected_errors=_public_errors(observer.expected, address),
            infinities=walker.infinities,
            opaque=walker.opaque,
            work=observer.work,
            read_from_gpu=walker.read_from_gpu,
        )
        if case.errors:
            case.console = [_public(line, address) for line in observer.console]
            _picture_the_failure(page, walker.captures)
        return Visit(case, walker.captures, observer.adapters, hidden)


@contextmanager
def opened(
    browser: Browser,
    site: Mapping[str, bytes],
    walkthrough: ge.Walkthrough,
    *,
    isolated: bool = True,
    **options: object,
) -> Iterator[Tab]:
    """`options` are added to the settings of the injected script."""
    for_workers = partial(worker_with, realm_script(walkthrough, **options))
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
        context.add_init_script(window_script(walkthrough, markup, **options))
        context.route(
            lambda url: not url.startswith(f"{address}/"),
            lambda route: _stand_in_for_cdn(route, site, walkthrough, observer),
        )
        page = context.new_page()
        walker = Walker(page, walkthrough, observer)
        page.goto(f"{address}/{walkthrough.entry.removeprefix('/')}")
        yield Tab(page, walkthrough, walker, observer, address)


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


def _public_errors(errors: list[GpuError], address: str) -> list[GpuError]:
    return [GpuError(e.kind, _public(e.message, address), e.place) for e in errors[:_MOST_PROBLEMS]]


def _public(message: str, address: str) -> str:
    """The page's own files keep their names, without our address in front."""
    return without_paths(message).replace(address, "")[:_LONGEST_MESSAGE]
