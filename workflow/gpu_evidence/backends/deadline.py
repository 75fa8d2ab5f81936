"""A time limit that can stand still while its work waits for something else."""

import threading
import time
from collections.abc import Callable


class Deadline:
    """Calls `on_expiry` from another thread, once it has run for `seconds` in all."""

    def __init__(self, seconds: float, on_expiry: Callable[[], None]) -> None:
        self.seconds_left, self._on_expiry = seconds, on_expiry
        self.has_expired = False
        self.resume()

    def resume(self) -> None:
        self._since = time.monotonic()
        self._timer = threading.Timer(self.seconds_left, self._expire)
        self._timer.daemon = True
        self._timer.start()

    def pause(self) -> None:
        self._timer.cancel()
        self.seconds_left -= time.monotonic() - self._since

    def _expire(self) -> None:
        self.has_expired = True
        self._on_expiry()
