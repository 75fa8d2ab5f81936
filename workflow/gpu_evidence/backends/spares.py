"""Measuring processes that wait, with their browser open, for the next job of the same run.

A job leaves a process by sending its pipes into a socket that all jobs share, and the next job
receives them. The kernel keeps pipes open while they are on their way, so nothing else has to own
a spare, and each is hung up on when the last process of the run has ended, even by a kill.
"""

import atexit
import os
import select
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

CLOSING_SECONDS = 5
"""How long a spare may take to close its browser."""

_shelf: list[socket.socket] = []


class Spare(NamedTuple):
    pid: int
    mark: str
    pipes: Sequence[int]
    """Our ends of its standard input, output and error."""


@contextmanager
def new_shelf() -> Iterator[list[int]]:
    """Yields the descriptors for `share`. Those who are still waiting at the end are dismissed."""
    entrance, exit_ = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with entrance, exit_:
        entrance.setblocking(False)
        exit_.setblocking(False)
        try:
            yield [entrance.fileno(), exit_.fileno()]
        finally:
            _dismiss(list(iter(lambda: _receive(exit_), None)))


def share(descriptors: Sequence[int]) -> None:
    """Lets this process and its forks leave and take spares."""
    _shelf[:] = [socket.socket(fileno=descriptor) for descriptor in descriptors]
    for end in _shelf:
        end.set_inheritable(False)


def stop_sharing() -> None:
    """A spare that held the shelf would keep its own pipes open for ever."""
    while _shelf:
        _shelf.pop().close()


def is_sharing() -> bool:
    return bool(_shelf)


def take() -> Spare | None:
    return _receive(_shelf[1])


def leave(spare: Spare) -> None:
    """As this process ends, since until then it would read what the spare says to the next job."""
    pipes = [os.dup(pipe) for pipe in spare.pipes]

    @atexit.register
    def send() -> None:
        with suppress(OSError):
            socket.send_fds(_shelf[0], [f"{spare.pid} {spare.mark}".encode()], pipes)


def wait_for_hang_up(pipe: int, seconds: float | None = None) -> None:
    """Returns when no process can write to it any more. It reads nothing."""
    watcher = select.poll()
    watcher.register(pipe, select.POLLHUP)
    watcher.poll(None if seconds is None else 1000 * seconds)


def _receive(end: socket.socket) -> Spare | None:
    try:
        message, pipes, _, _ = socket.recv_fds(end, 256, 3)
    except BlockingIOError:
        return None
    pid, mark = message.decode().split()
    return Spare(int(pid), mark, pipes)


def _dismiss(spares: list[Spare]) -> None:
    for spare in spares:
        os.close(spare.pipes[0])
    for spare in spares:
        _, replies, words = spare.pipes
        wait_for_hang_up(replies, CLOSING_SECONDS)
        os.close(replies)
        os.close(words)
