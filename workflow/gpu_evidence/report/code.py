"""Source files as highlighted lines, and `file:line` in a message as a link to one."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from pygments import token
from pygments.lexers import get_lexer_by_name

_LANGUAGES = {".wgsl": "wgsl", ".py": "python", ".js": "js", ".mjs": "js", ".cu": "cuda"}
# Spans with classes would double a page's size.
_TAGS = (
    (token.Comment, "i"),
    (token.String.Doc, "i"),
    (token.Keyword, "b"),
    (token.Operator.Word, "b"),
    (token.Name.Builtin, "u"),
    (token.Name.Decorator, "u"),
    (token.Number, "s"),
    (token.String, "s"),
)
_PLACE = re.compile(r"[^\s:]:\d")


def is_shader(name: str) -> bool:
    return name.endswith(".wgsl")


def is_code(name: str) -> bool:
    return _suffix(name) in _LANGUAGES


def read_code(file: Path) -> str:
    return file.read_bytes().decode("utf-8-sig", "replace")


def highlighted(name: str, text: str) -> list[Markup]:
    """A line each."""
    lexer = get_lexer_by_name(_LANGUAGES.get(_suffix(name), "text"))
    tokens = lexer.get_tokens_unprocessed(text.removesuffix("\n") + "\n")
    lines = [""]
    for tag, run in groupby(tokens, lambda each: _tag(each[1])):
        for part in "".join(words for _, _, words in run).split("\n"):
            part = escape(part, quote=False)
            lines[-1] += f"<{tag}>{part}</{tag}>" if tag and part else part
            lines.append("")
        lines.pop()
    return [Markup(line) for line in lines[:-1]]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :]


def _tag(kind: tuple[str, ...]) -> str:
    return next((tag for family, tag in _TAGS if kind[: len(family)] == family), "")


def places_in(text: str, files: Mapping[str, str]) -> Iterator[re.Match[str]]:
    """`files` has the names that a message may use."""
    if files and _PLACE.search(text):
        names = "|".join(map(re.escape, sorted(files, key=len, reverse=True)))
        yield from re.finditer(rf"(?<![\w/.-])(?P<file>{names}):(?P<line>\d+)", text)


def with_links(text: str, files: Mapping[str, str], pages: str) -> Markup:
    """`files` maps those names to paths in the evidence; `pages` leads to the report's folder."""
    html, position = Markup(), 0
    for place in places_in(text, files):
        address = f"{pages}{quote(files[place['file']])}.html#L{place['line']}"
        html += text[position : place.start()] + Markup('<a href="{}">{}</a>').format(
            address, place[0]
        )
        position = place.end()
    return html + text[position:]
