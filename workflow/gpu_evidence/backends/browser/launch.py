"""Starts Chrome with the flags that lead to the adapter and the clock that were asked for."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil
from msgspec.structs import replace
from playwright.sync_api import Browser, Error, sync_playwright

from ...errors import SetupError
from ...evidence.record import Adapter
from ...pipeline.settings import Settings
from .. import machine
from ..adapter_choice import no_such_adapter, suits
from ..processes import kill_descendants
from .fonts import with_fonts

_SWIFTSHADER = Adapter("SwiftShader", software=True)
# This flag also ends the rounding of timestamps, so a coarse clock has to do without it.
_UNSAFE = "--enable-unsafe-webgpu"
_VULKAN = "--enable-features=Vulkan"
# Otherwise SwiftShader paints the page's text too, slowly and in the middle of a timing.
_PAINT_ON_CPU = "--disable-gpu-rasterization"
_SOFTWARE = [_UNSAFE, "--use-webgpu-adapter=swiftshader"]
_SOFTWARE_CANVAS = [_VULKAN, "--use-vulkan=swiftshader", "--use-angle=swiftshader"]
_SOFTWARE_COARSE = [_VULKAN, "--use-angle=vulkan", "--disable-dawn-features=adapter_blocklist"]
# Without these, headless Chrome on Linux silently takes SwiftShader.
_LINUX_GPU = ["--use-angle=vulkan", "--disable-vulkan-surface", "--ignore-gpu-blocklist"]
_LINUX_COARSE = ["--enable-features=Vulkan,WebGPUService", "--enable-blink-features=WebGPU"]


@dataclass(frozen=True)
class Chrome:
    browser: Browser
    wanted: str
    hardware: bool
    first_gpu_processes: list[int]

    def has_its_first_gpu_process(self) -> bool:
        """Chrome replaces one that crashes, and after a few crashes does without the GPU."""
        return _gpu_processes(self.browser) == self.first_gpu_processes

    @cached_property
    def versions(self) -> dict[str, str]:
        session = self.browser.new_browser_cdp_session()
        devices = session.send("SystemInfo.getInfo")["gpu"]["devices"][:1]
        drivers = (f"{device['deviceString']} {device['driverVersion']}" for device in devices)
        return {"browser": self.browser.version, "driver": next(drivers, "").strip()}

    def confirm(self, adapter: Adapter) -> Adapter:
        """Checks that the adapter is the one asked for, and adds its model to the details."""
        # A page is often told only the vendor; the browser itself knows the model.
        model = re.sub(r"[- ]?\d+(\.\d+)+|^ANGLE ", "", self.versions["driver"])
        named = Adapter(model, adapter.software)
        if not (suits(self.wanted, adapter) or suits(self.wanted, named)):
            raise no_such_adapter(self.wanted, "Chrome", [adapter])
        if self.hardware and adapter.software:
            raise SetupError(
                f"this machine has a GPU, but Chrome took {adapter.name}. "
                "Update Chrome or the driver, or use adapter=software."
            )
        return replace(adapter, details=adapter.details | {"model": model})


@contextmanager
def launch(settings: Settings) -> Iterator[Chrome]:
    program = machine.working_browser(settings.browser)
    hardware = _wants_hardware(settings.adapter, program)
    flags, environment = _flags(hardware, settings.clock == "coarse", program)
    others = set(psutil.Process().children())
    with with_fonts() as fonts, sync_playwright() as playwright:
        drivers = set(psutil.Process().children()) - others
        try:
            browser = playwright.chromium.launch(
                executable_path=program, args=flags, env={**os.environ, **fonts, **environment}
            )
        except Error as error:
            print(error.message, file=sys.stderr)
            raise SetupError(f"{program} did not start. {machine.INSTALL_BROWSER}") from None
        try:
            yield Chrome(browser, settings.adapter, hardware, _gpu_processes(browser))
        except Error as error:
            # The whole of it goes to the job's log.
            print(error.message, file=sys.stderr)
            cause = error.message.splitlines()[0]
            # Playwright would wait half a minute for a stuck GPU process to close.
            for driver in drivers:
                kill_descendants(driver.pid)
            raise SetupError(f"the browser crashed or stopped answering ({cause})") from None
        browser.close()


def _gpu_processes(browser: Browser) -> list[int]:
    session = browser.new_browser_cdp_session()
    # This answers only when the GPU's process has started.
    session.send("SystemInfo.getInfo")
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return [process["id"] for process in processes if process["type"] == "GPU"]


def _wants_hardware(wanted: str, program: Path) -> bool:
    """Decided before the launch, because the flags for a GPU hang Chrome where there is none."""
    if wanted != "auto" and suits(wanted, _SWIFTSHADER):
        return False
    gpus: list[Adapter] = []
    if sys.platform != "linux" or machine.gpu_device_files():
        from ..native.adapters import list_adapters

        gpus = [a.identity for a in list_adapters(program) if not a.identity.software]
    if wanted != "auto" and not any(suits(wanted, gpu) for gpu in gpus):
        raise no_such_adapter(wanted, "Chrome", [*gpus, _SWIFTSHADER])
    return bool(gpus)


def _flags(hardware: bool, coarse: bool, program: Path) -> tuple[list[str], dict[str, str]]:
    linux = sys.platform == "linux"
    if hardware and linux:
        return ["--enable-gpu", *_LINUX_GPU, *(_LINUX_COARSE if coarse else [_UNSAFE, _VULKAN])], {}
    if hardware:
        return ["--enable-gpu"] if coarse else ["--enable-gpu", _UNSAFE], {}
    if not coarse:
        return [*_SOFTWARE, *(_SOFTWARE_CANVAS if linux else []), _PAINT_ON_CPU], {}
    # As the system's Vulkan driver, SwiftShader gets the ordinary, rounded clock.
    if linux and (driver := machine.swiftshader_driver(program)):
        return [*_SOFTWARE_COARSE, _PAINT_ON_CPU], {"VK_DRIVER_FILES": str(driver)}
    raise SetupError("clock=coarse needs a GPU, or Linux and a Chromium that has SwiftShader")
