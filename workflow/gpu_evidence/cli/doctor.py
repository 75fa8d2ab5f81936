import subprocess
import sys

import msgspec

from .. import __version__
from ..backends import machine
from ..backends.processes import kill_descendants
from ..errors import SetupError
from ..pipeline.settings import Settings

_PATIENCE_SECONDS = 60
_INSTALL_VULKAN = (
    "Install the GPU's driver, or a software one: on Debian "
    "`sudo apt-get install libvulkan1 mesa-vulkan-drivers`."
)


def doctor(*, browser: str = "") -> int:
    """Show the browser, adapters and timestamps that were found, and how to get what is missing.

    Parameters
    ----------
    browser
        The browser to try, as in the setting of that name.
    """
    print(f"gpu-evidence {__version__}, Python {sys.version.split()[0]}")
    try:
        print(f"browser: {machine.require_browser(browser)}")
    except SetupError as error:
        print(f"browser: MISSING: {error}")
        if browser:
            return 2
    healthy = [_probe(backend, Settings(browser=browser)) for backend in ("chrome", "wgpu")]
    if not healthy[1]:
        print(_INSTALL_VULKAN)
    if sys.platform != "linux":
        print("This system is untested: only Linux is.")
    return 0 if all(healthy) else 2


def _probe(backend: str, settings: Settings) -> bool:
    """In a child process, because a broken driver may hang or abort."""
    arguments = [backend, msgspec.json.encode(settings).decode()]
    command = [sys.executable, "-P", "-m", "gpu_evidence.backends.probe", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as probe:
        try:
            lines = probe.communicate(timeout=_PATIENCE_SECONDS)[0].splitlines()
        except subprocess.TimeoutExpired:
            kill_descendants(probe.pid)
            probe.kill()
            lines = [f"MISSING: no answer within {_PATIENCE_SECONDS} s"]
    for line in lines or ["MISSING: the probe crashed"]:
        print(f"{backend}: {line}")
    return probe.returncode == 0
