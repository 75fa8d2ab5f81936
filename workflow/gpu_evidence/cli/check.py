import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ..backends.pool import abandon_work, warm_up
from ..backends.table import BACKENDS
from ..errors import SetupError
from ..pipeline.settings import Settings
from ..report.verdicts import printable

_POLL_SECONDS = 0.01
_PATIENCE_AFTER_AN_EDIT = 2


def check(
    path: Path,
    /,
    *,
    case: tuple[str, ...] = (),
    backend: tuple[str, ...] = (),
    watch: bool = False,
    adapter: str = "auto",
    scale: Literal["quick", "full"] = "quick",
    deadline: float = 60,
) -> int:
    """Say at once whether one experiment passes. Nothing is timed or saved.

    Parameters
    ----------
    path
        The experiment's folder.
    case
        Run and judge only this case of the plan. May be repeated.
    backend
        Use chrome, wgpu, strict, cpu or peers in place of the default, which is wgpu and strict.
        May be repeated.
    watch
        Check again whenever one of its files is saved, until Ctrl-C.
    adapter
        The WebGPU adapter to use: hardware, software, or part of its name.
    scale
        The size to run the experiment at: quick for any machine, full for a real GPU.
    deadline
        Seconds after which a backend that has not finished is stopped.
    """
    # The workers start first, so that their imports overlap with ours.
    names = [name for given in backend for name in given.split(",")]
    usual = [name for name in BACKENDS if BACKENDS[name].in_checks]
    warm_up([name for name in usual if name in names or not names], Settings())
    from ..api import quick

    def once() -> int:
        summary = quick.check(
            path, case=case, backend=names, adapter=adapter, scale=scale, deadline=deadline
        )
        print(printable(repr(summary)), flush=True)
        return 0 if summary else 1

    return _watch(path, once) if watch else once()


def _watch(path: Path, once: Callable[[], int]) -> int:
    from ..experiment.watching import Watched
    from ..pipeline.check import experiment_at

    folder = experiment_at(path).path
    while True:
        began, watched, finished = time.monotonic(), Watched(folder), threading.Event()

        def give_up_once_edited(
            watched: Watched = watched, done: threading.Event = finished
        ) -> None:
            """Mending an endless loop should not have to wait for the deadline."""
            while not done.wait(_PATIENCE_AFTER_AN_EDIT):
                if watched.has_changed():
                    return abandon_work()
            return None

        threading.Thread(target=give_up_once_edited, daemon=True).start()
        try:
            with watched.following_reads():
                once()
        except (SetupError, OSError) as error:
            if watched.has_changed():
                continue
            print(f"ERROR: {printable(str(error))}", file=sys.stderr, flush=True)
        finally:
            finished.set()
        took = time.monotonic() - began
        print(f"Took {took:.2f} s. Watching {path} until Ctrl-C.\n", flush=True)
        while not watched.has_changed():
            time.sleep(_POLL_SECONDS)
        # An editor may save in several steps.
        time.sleep(_POLL_SECONDS)
