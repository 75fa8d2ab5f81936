"""A README's Markdown as HTML. Its own HTML stays text."""

import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def markdown(text: str, links: Mapping[str, str] | None = None, *, inline: bool = False) -> Markup:
    """`links` says where relative links lead. The others would lead nowhere, and become text."""
    parser = _parser()
    tokens = parser.parseInline(text) if inline else parser.parse(text)
    for token in tokens:
        if token.children:
            token.children = _for_the_report(token.children, links or {})
    html = parser.renderer.render(tokens, parser.options, {})
    return Markup(html.replace("<p></p>\n", ""))


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("js-default")


def _for_the_report(tokens: list[Token], links: Mapping[str, str]) -> list[Token]:
    """Images go, since they are not in the evidence, and the report opens offline."""
    kept: list[Token] = []
    is_linked = False
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrs["href"])
            if not re.match("https?:|mailto:", address):
                path = unquote(urlsplit(address).path).removeprefix("./").removesuffix("/")
                address = links.get(path, "")
            token.attrs["href"], is_linked = address, bool(address)
        if token.type == "link_close" and kept and kept[-1].type == "link_open":
            kept.pop()
        elif token.type != "image" and (is_linked or not token.type.startswith("link_")):
            kept.append(token)
    return kept
