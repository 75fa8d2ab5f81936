import sys

from .. import __version__
from ..backends import machine
from ..backends.supervisor import Worker
from ..errors import SetupError
from ..pipeline.settings import Settings

_PATIENCE_SECONDS = 60


def doctor(*, browser: str = "") -> int:
    """Show the browser, adapters and timestamps that were found, and how to get what is missing.

    Parameters
    ----------
    browser
        The path of a Chrome or Chromium to try, in place of the one that is found.
    """
    print(f"gpu-evidence {__version__}, Python {sys.version.split()[0]}")
    try:
        print(f"browser: {machine.working_browser(browser)}")
    except SetupError as error:
        print(f"browser: MISSING: {error}")
        if browser:
            return 2
    settings = Settings(browser=browser, deadline=_PATIENCE_SECONDS)
    healthy = [_probe(name, settings) for name in settings.backends]
    if sys.platform != "linux":
        print("This system is untested: only Linux is.")
    return 0 if all(healthy) else 2


def _probe(backend: str, settings: Settings) -> bool:
    """In a child process, because a broken driver may hang or abort."""
    try:
        with Worker(backend) as worker:
            found = worker.probe(settings)
    except SetupError as error:
        print(f"{backend}: MISSING: {error}")
        return False
    for adapter, timestamps, version in found:
        kind, clock = "software" if adapter.software else "hardware", "yes" if timestamps else "no"
        print(f"{backend}: {adapter.name} [{kind}], timestamps: {clock}, {version}")
    return True
