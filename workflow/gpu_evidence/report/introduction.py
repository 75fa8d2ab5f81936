"""What the front page takes from the README of the folder of experiments."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from ..evidence.layout import SOURCES
from ..evidence.stored import Stored
from ..experiment.readme import Readme, read_readme
from .prose import without_comments
from .quote_syntax import read_markup
from .quotes import quoted_value

_UNTITLED = "GPU evidence"
_OPENING_LETTERS, _MOST_FINDINGS = 900, 24


class Finding(NamedTuple):
    text: str
    experiment: str
    """The one that it quotes first, if any."""

    @property
    def has_headline(self) -> bool:
        """Whether it starts with a whole sentence in bold."""
        return bool(re.match(r"\*\*[^*]+[.:!?]\*\*", self.text))


@dataclass(frozen=True)
class Introduction:
    readme: Readme
    stored: list[Stored]

    @classmethod
    def of(cls, evidence: Path, stored: list[Stored]) -> "Introduction":
        return cls(read_readme(evidence / SOURCES, _UNTITLED), stored)

    def opening(self, failing: Collection[str]) -> str:
        """Its first paragraphs, up to anything that is no prose, and none that quotes a failure."""
        text = ""
        for kind, block in _blocks(self.readme.opening):
            if kind in ("fence", "code_block", "heading_open") or len(text) > _OPENING_LETTERS:
                break
            is_true = not read_markup(block).quotes or self._stands(block, failing)
            if kind != "html_block" and is_true and (filled := self._filled(block)):
                text += f"{filled.text[: 4 * _OPENING_LETTERS]}\n\n"
        return text

    @property
    def contact(self) -> str:
        """Where readers may send their records."""
        return without_comments(self.readme.sections.get("contact", ""))[:_OPENING_LETTERS].strip()

    def findings(self, failing: Collection[str]) -> list[Finding]:
        """The items of the section Findings, without those that the evidence does not bear out."""
        section = self.readme.sections.get("findings", "")
        filled = (self._filled(item) for item in _items(section) if self._stands(item, failing))
        return [finding for finding in filled if finding][:_MOST_FINDINGS]

    def _stands(self, text: str, failing: Collection[str]) -> bool:
        """One that neither quotes nor links to an experiment may be about any of them."""
        words = re.findall(r"[\w-]+", " ".join(re.findall(r"<!--=.*?-->|\]\(.*?\)", text, re.S)))
        about = {item.experiment for item in self.stored}.intersection(words)
        return about.isdisjoint(failing) if about else not failing

    def _filled(self, text: str) -> Finding | None:
        markup = read_markup(text)
        parts = (address.split("/") for q in markup.quotes for address in q.address.split(" / "))
        experiments = [part[1] for part in parts if len(part) > 1]
        if markup.mistakes:
            return None
        for quote in reversed(markup.quotes):
            if (value := quoted_value(quote, self.stored)) is None:
                return None
            text = text[: quote.span[0]] + value + text[quote.span[1] :]
        return Finding(without_comments(text), experiments[0] if experiments else "")


def _items(text: str) -> list[str]:
    """A list's item, with all that is nested in it, or a paragraph."""
    items: list[str] = []
    is_heading = False
    for token in MarkdownIt().parse(text):
        if (token.type, token.level) in (("list_item_open", 1), ("paragraph_open", 0)):
            items.append("")
        elif token.type == "inline" and items and not is_heading:
            items[-1] = f"{items[-1]} {token.content}".lstrip()
        is_heading = token.type == "heading_open"
    return list(filter(None, items))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    lines = text.split("\n")
    for token in MarkdownIt().parse(text):
        if token.level == 0 and token.map:
            yield token.type, "\n".join(lines[slice(*token.map)])
