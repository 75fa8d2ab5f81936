"""The parts of an experiment's README that pages and the report show."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..errors import SetupError


@dataclass(frozen=True)
class Readme:
    title: str
    sections: dict[str, str]
    """Markdown by `##` heading, in lower case."""

    @property
    def question(self) -> str:
        return self.sections.get("question", "")


def read_readme(folder: Path, name: str) -> Readme:
    path = folder / "README.md"
    try:
        text = path.read_text("utf-8-sig") if path.is_file() else ""
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8: save it again in that encoding") from None
    return _parsed(text, name)


def _parsed(text: str, name: str) -> Readme:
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
    return Readme(title or name, sections)
