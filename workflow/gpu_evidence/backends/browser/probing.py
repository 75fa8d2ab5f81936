"""Times a page's call on the inputs that its first call had, and on those of a later one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ...timing.protocol import PROBE_ORDER
from .inputs import Stopped
from .stopwatch import time_batch
from .tab import Tab

_FRESH, _USED = range(2)


def probe_call(
    tab: Tab, variant: int, call: str, first_call: Callable[[], None], repeats: int
) -> list[list[int]]:
    """Rows for `timing/repeats.py`, from a new tab that has the option `probe`."""
    tab.walker.clock.rest()
    with _inputs(tab, _FRESH):
        first_call()
    time_batch(tab, call, repeats)
    with _inputs(tab, _USED):
        time_batch(tab, call, 1)
    # A call that makes new inputs and tests its result will object, through no fault of its own.
    with suppress(Stopped):
        return [[2 * variant + side, 1, *_time_on(tab, call, side)] for side in PROBE_ORDER]
    return []


def _time_on(tab: Tab, call: str, side: int) -> list[int]:
    with _inputs(tab, side):
        return time_batch(tab, call, 1).row


@contextmanager
def _inputs(tab: Tab, side: int) -> Iterator[None]:
    """The first time, a side's inputs are kept. From then on they are put back."""
    tab.observer.ask_all("startProbe", side)
    yield
    tab.observer.ask_all("endProbe")
