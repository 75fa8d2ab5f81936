"""The API reference is current, and the manual's links lead somewhere."""

import inspect
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import api_reference
import pytest
from markdown_it import MarkdownIt

import gpu_evidence.api as ge
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_api_reference_is_current():
    """Making the page also fails on a name or a method that has no docstring."""
    stored = api_reference.PAGE.read_text("utf-8")
    assert stored == api_reference.page(), "run `python scripts/api_reference.py`"


def test_it_has_every_name_and_every_argument():
    sections = api_reference.PAGE.read_text("utf-8").split("\n### `")[1:]
    entries = [section.split("`", 1) for section in sections]
    assert sorted(name for name, _ in entries) == sorted(ge.__all__)
    for name, text in entries:
        value = getattr(ge, name)
        if f"```python\n{name}(" in text:
            arguments = set(inspect.signature(value).parameters) - {"given", "named"}
            missing = {each for each in arguments if not re.search(rf"\b{each}: ", text)}
            assert missing == ({"compared", "origin"} if value is ge.Check else set()), name


def test_a_name_without_a_docstring_is_refused(monkeypatch):
    monkeypatch.setattr(ge, "grid", undocumented)
    with pytest.raises(ValueError, match=r"ge\.grid.* no docstring"):
        api_reference.page()


def undocumented() -> None: ...


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    headings = (found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    links = (urlsplit(t.attrs.get("href") or t.attrs.get("src") or "") for t in inline)
    return [link for link in links if link.geturl() and not link.scheme]


def test_every_link_and_anchor_resolves():
    broken = []
    for page in PAGES:
        for link in relative_links(page):
            target = page.parent / unquote(link.path) if link.path else page
            if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link.geturl()}")
    assert not broken


def test_the_readme_lists_every_page():
    linked = {ROOT / link.path for link in relative_links(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}
