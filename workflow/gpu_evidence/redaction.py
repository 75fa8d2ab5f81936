"""Takes paths out of an error's text before it is published: any part of one may name its user."""

import os
import re

HIDDEN = "<path>"
_LONGEST_NAME = 255

_START = re.compile(
    r"""(?<![\w.:/\\<>)\]*])
    (?: file:/+ | [A-Za-z]:[\\/] | \\\\(?=[\w?\\])  # A URL, a drive or a server
      | (?: ~\w* | \.\. )[\\/]                    # From a home folder or from above
      | /(?=[\w.$~][^\n]*?[\\/]) )""",
    re.VERBOSE,
)
_DRIVE = re.compile(r"\b[A-Z]:[\\/]")
_TWO_FOLDERS = re.compile(r"(?=(/[^/\s]+/)([^/]+))")
_NEXT_PATH = re.compile(r"""\s['"(\[]?(?=/\w|[A-Za-z]:[\\/])""")
_FILE_SUFFIX = re.compile(r"[^\\/\s]*\.[A-Za-z]\w{0,5}(?=$|[\s:,;)\]]|\.\s|\.$)")
_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")", "[": "]"}


def without_paths(message: str, error: BaseException | None = None) -> str:
    """Where it is unclear how far a path with spaces goes, the rest of its line goes too."""
    for name in (getattr(error, "filename", None), getattr(error, "filename2", None)):
        if isinstance(error, OSError) and isinstance(name, str | bytes | os.PathLike):
            message = message.replace(repr(os.fspath(name)), f"'{HIDDEN}'")
    return "\n".join(_line_without_paths(line, _START) for line in message.split("\n"))


def without_local_paths(text: str) -> str:
    """For text that may quote an error, but also a formula: only what surely is a path goes."""
    return "\n".join(_line_without_paths(line, _DRIVE) for line in text.split("\n"))


def _line_without_paths(line: str, starts: re.Pattern[str]) -> str:
    kept, position = "", 0
    while (start := _start_of_path(line, position, starts)) is not None:
        kept += line[position:start] + HIDDEN
        position = _end_of_path(line, start)
    return kept + line[position:]


def _start_of_path(line: str, position: int, starts: re.Pattern[str]) -> int | None:
    """What is glued to other text, as in `-I/home/jane`, is known by being on this machine."""
    plain = starts.search(line, position)
    for glued in _TWO_FOLDERS.finditer(line, position):
        if plain and plain.start() <= glued.start():
            break
        top, rest = glued.groups()
        ends = (end.start() for end in re.finditer(r"(?<=\w)\b", rest[:_LONGEST_NAME]))
        if any(os.path.lexists(top + rest[:end]) for end in ends):
            return glued.start()
    return plain.start() if plain else None


def _end_of_path(line: str, start: int) -> int:
    following = _NEXT_PATH.search(line, start)
    limit = following.start() if following else len(line)
    last_part = 1 + max(line.rfind(separator, start, limit) for separator in "/\\")
    if closer := _CLOSERS.get(line[start - 1 : start]):
        # A name may hold the same character, as in O'Brien or "Program Files (x86)".
        closing = re.compile(rf"{re.escape(closer)}(?!\w)").search(line, last_part, limit)
        if closing:
            return closing.start()
    ends = (end for end in range(limit, last_part, -1) if not line[end : end + 1].isalnum())
    if existing := next((end for end in ends if os.path.lexists(line[start:end])), None):
        return existing
    named_file = _FILE_SUFFIX.match(line, last_part, limit)
    return named_file.end() if named_file else limit
