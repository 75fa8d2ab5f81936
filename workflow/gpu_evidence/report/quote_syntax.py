"""Finds the quotes in a Markdown text: those that a renderer shows, and none inside code.

A document names its evidence once, as `<!-- evidence: ../evidence -->`, and quotes a figure as
`<!--= target/experiment/id :.2f -->3.14<!--/-->`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

CLOSE = "<!--/-->"

# Word processors turn two hyphens into a dash.
_COMMENT_LIKE = re.compile(r"(?<!\\)<!\s*[-\u2013\u2014]+")
_MEANT_AS_A_QUOTE = re.compile(r"\s*(=|[/\\]\s*[-\u2013\u2014]+\s*>)")
_EVIDENCE = re.compile(r"<!--\s*evidence:\s*(.+?)\s*-->")
_OPEN = re.compile(r"<!--=\s*(?P<address>[^>]*?)(?:\s+:(?P<format>\S+))?\s*-->")
_VALUE = re.compile(rf"(?:(?!\n\s*\n)[^<])*(?={CLOSE})")
_FILLED = re.compile(rf"(?P<open><!--=[^>]*>)[^<\n]*{CLOSE}")
_TAG = re.compile("\ue000(\\d+)\ue001")


@dataclass(frozen=True)
class Quote:
    line: int
    address: str
    format: str | None
    span: tuple[int, int]
    """Where its value stands in the text."""


@dataclass
class Markup:
    evidence: str = ""
    quotes: list[Quote] = field(default_factory=list)
    mistakes: list[tuple[int, str]] = field(default_factory=list)
    """By line."""


def may_quote(text: str) -> bool:
    """Quick, so that most documents need no parser."""
    return any(_MEANT_AS_A_QUOTE.match(text, at.end()) for at in _COMMENT_LIKE.finditer(text))


def without_values(text: str) -> str:
    """Needs no parser, so examples in code lose theirs too."""
    return _FILLED.sub(rf"\g<open>{CLOSE}", text)


@lru_cache(maxsize=64)
def read_markup(text: str) -> Markup:
    markup, position = Markup(), 0
    for comment in _comments_outside_code(text):
        start, line = comment.start(), text.count("\n", 0, comment.start()) + 1
        if start < position:
            continue
        if named := _EVIDENCE.match(text, start):
            markup.evidence = markup.evidence or named[1]
        elif opening := _OPEN.match(text, start):
            address = " ".join(opening["address"].split())
            if value := _VALUE.match(text, opening.end()):
                markup.quotes.append(Quote(line, address, opening["format"], value.span()))
                position = value.end() + len(CLOSE)
            else:
                markup.mistakes.append((line, f"{address}: the quote does not end with {CLOSE}"))
        elif _MEANT_AS_A_QUOTE.match(text, comment.end()) and line not in dict(markup.mistakes):
            form = f"<!--= target/experiment/id -->value{CLOSE}"
            markup.mistakes.append((line, f"a quote here is mistyped: write it as {form}"))
    return markup


def _comments_outside_code(text: str) -> list[re.Match[str]]:
    """The parser keeps no positions within a line, so each comment is tagged with its own."""
    from markdown_it import MarkdownIt

    tagged = _COMMENT_LIKE.sub(lambda found: f"{found[0]}\ue000{found.start()}\ue001", text)
    tokens = MarkdownIt("commonmark").enable("table").parse(tagged.removeprefix("\ufeff"))
    in_code = {int(at) for code in _code_in(tokens) for at in _TAG.findall(code)}
    return [found for found in _COMMENT_LIKE.finditer(text) if found.start() not in in_code]


def _code_in(tokens: list["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.type in ("fence", "code_block", "code_inline"):
            yield token.content
        yield from _code_in(token.children or [])
