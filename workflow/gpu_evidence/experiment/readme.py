"""The parts of an experiment's README that pages and the report show."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..errors import SetupError


@dataclass(frozen=True)
class Readme:
    title: str
    sections: dict[str, str]
    """Markdown by `##` heading, in lower case."""
    opening: str = ""
    """What stands between the title and the first of those."""

    @property
    def question(self) -> str:
        return self.sections.get("question", "")


def read_readme(folder: Path, name: str) -> Readme:
    path = folder / "README.md"
    try:
        text = path.read_text("utf-8-sig") if path.is_file() else ""
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8: save it again in that encoding") from None
    return parse_readme(text, name)


def without_markup(markdown: str) -> str:
    """For where only text can stand. Comments go, and a link leaves its words."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("js-default").parse(re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL))
    words = (
        "".join(
            " " if part.type.endswith("break") else part.content
            for part in token.children
            if part.type != "image"
        )
        for token in tokens
        if token.children
    )
    return " ".join(words)


def parse_readme(text: str, name: str) -> Readme:
    from markdown_it import MarkdownIt

    tokens, lines = MarkdownIt().parse(text), text.split("\n")
    headings = [
        (token.tag, inline.content.rstrip(" :"), token.map)
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    title = next((words for tag, words, _ in headings if tag == "h1"), "")
    parts = [(words, span) for tag, words, span in headings if tag == "h2"]
    ends = [span[0] for _, span in parts[1:]] + [len(lines)]
    sections = {
        words.lower(): "\n".join(lines[span[1] : end]).strip()
        for (words, span), end in zip(parts, ends, strict=False)
    }
    end = parts[0][1][0] if parts else len(lines)
    start = next((span[1] for tag, _, span in headings if tag == "h1" and span[0] < end), 0)
    return Readme(title or name, sections, "\n".join(lines[start:end]).strip())
