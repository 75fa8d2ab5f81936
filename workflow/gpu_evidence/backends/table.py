"""The backends, one entry each. Other code asks an entry what it can do, and names none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from . import machine

if TYPE_CHECKING:
    from ..experiment.folder import ExperimentFolder


class Setup(Protocol):
    """The settings that choose what is measured on."""

    @property
    def adapter(self) -> str: ...
    @property
    def browser(self) -> str: ...
    @property
    def clock(self) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Backend:
    name: str
    title: str
    about: str
    """How the report names and explains it."""
    module: str = ""
    """Has `measure(assignment, announce)`, and may have `probe`, `warm_up` and `close`.

    It is imported only by the process that measures. `native/backend.py` is an example.
    """
    identity: Callable[[Setup], object] = lambda settings: None
    """What it would measure on, found from files alone. A new value means measuring again."""
    packages: tuple[str, ...] = ()
    """The Python packages whose versions shape its results."""
    in_runs: bool = False
    """Among the default backends of the workflow."""
    in_every_run: bool = False
    """Measured whichever backends are chosen."""
    in_checks: bool = False
    """Among the default backends of `check`."""
    needs_gpu: bool = True
    takes_times: bool = True
    quick_only: bool = False
    """It stays at `scale=quick`."""
    finds_hazards: bool = False
    plays_in: str = ""
    """The backend that does its work, which is the name that a judge sees."""
    is_browser: bool = False
    """It shows a real page, so it can follow a walkthrough and can be in a hidden tab."""
    study: str = ""
    """The module of an experiment that it runs in place of the plan."""

    def can_measure(self, folder: "ExperimentFolder") -> bool:
        return not self.study or folder.has(f"{self.study}.py")

    def replays(self, folder: "ExperimentFolder") -> bool:
        """Whether it plays what `RECORDER` has recorded of the experiment's page."""
        return bool(folder.walkthrough_module) and not (self.is_browser or self.study)


def _gpu(settings: Setup) -> object:
    # The browser counts for wgpu too, which may borrow its SwiftShader.
    return settings.adapter, machine.driver_identity(), machine.browser_identity(settings.browser)


CHROME = Backend(
    name="chrome",
    title="Chrome",
    about="the real page, in a headless browser",
    module="browser.backend",
    identity=lambda settings: (_gpu(settings), settings.clock),
    packages=("playwright",),
    in_runs=True,
    is_browser=True,
)
WGPU = Backend(
    name="wgpu",
    title="wgpu",
    about="the same WebGPU calls, without a browser",
    module="native.backend",
    identity=_gpu,
    packages=("wgpu",),
    in_runs=True,
    in_checks=True,
)
STRICT = Backend(
    name="strict",
    title="strict mode",
    about="the shaders rewritten to show races, overruns and undefined results",
    module="strict.backend",
    identity=_gpu,
    packages=("wgpu",),
    in_runs=True,
    in_checks=True,
    needs_gpu=False,
    takes_times=False,
    quick_only=True,
    finds_hazards=True,
    plays_in=WGPU.name,
)
CPU = Backend(
    name="cpu",
    title="Python",
    about="a measurement on the processor alone",
    module="studies",
    identity=lambda settings: machine.processor(),
    in_every_run=True,
    needs_gpu=False,
    study="cpu",
)
PEERS = Backend(
    name="peers",
    title="peer comparison",
    about="side by side with other libraries",
    module="studies",
    identity=_gpu,
    packages=("wgpu", "mitsuba"),
    study="peers",
)
BY_HAND = Backend(
    name="browser", title="a reader's browser", about="the page, run by hand", is_browser=True
)
"""A reader's own browser, whose records are imported."""

BACKENDS = {backend.name: backend for backend in (CHROME, WGPU, STRICT, CPU, PEERS, BY_HAND)}
RECORDER = CHROME
SELECTABLE = tuple(name for name, backend in BACKENDS.items() if backend.module)


def backends_for(folder: "ExperimentFolder", selected: tuple[str, ...]) -> list[Backend]:
    """Those of the selected backends that have something to measure in this experiment."""
    wanted = (b for b in BACKENDS.values() if b.name in selected or b.in_every_run)
    return [backend for backend in wanted if backend.can_measure(folder)]


def with_recorder(folder: "ExperimentFolder", backends: list[Backend]) -> list[Backend]:
    """A replay needs the browser's run first, and says little without that run's verdict."""
    if any(backend.replays(folder) for backend in backends):
        return [RECORDER, *(backend for backend in backends if backend != RECORDER)]
    return backends
