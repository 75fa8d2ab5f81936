"""Errors that are shown as a message, never as a traceback."""

from collections.abc import Iterable


class SetupError(Exception):
    """Bad input or set-up. The message names the cause and, where there is one, the fix."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest right one."""
    from difflib import get_close_matches

    names = sorted(known)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Known: {', '.join(names) or 'none'}."
