"""Runs the Python blocks of a page of the docs, in order, as one script."""

import runpy

import pytest
from markdown_it import MarkdownIt

from support import ROOT, cli, expect


@pytest.mark.parametrize("page", ["check", "plans"])
def test_the_examples_hold(page, tmp_path, monkeypatch):
    tokens = MarkdownIt().parse((ROOT / "docs" / f"{page}.md").read_text())
    script = "\n".join(token.content for token in tokens if token.info == "python")
    assert "assert " in script
    (tmp_path / "examples.py").write_text(script)
    expect(cli(tmp_path, "new", "poly"), 0)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(tmp_path / "examples.py"))
