"""Markdown is read as a renderer reads it."""

import pytest

from gpu_evidence.experiment.readme import read_readme
from gpu_evidence.report.quote_syntax import may_quote, read_markup

QUOTE = "<!--= t/e/id :.1f -->9<!--/-->"


@pytest.mark.parametrize(
    "text",
    [
        f"Run `a command\nover two lines` for {QUOTE} and `more`.",
        f"- ```sh\n  ls\n  ```\n\nIt is {QUOTE}.\n\n```sh\nls\n```",
        f"An odd ` tick.\n\nIt is {QUOTE}, and ` another.",
        f"Escaped \\` before {QUOTE} and \\` after.",
        f"| a | b |\n|---|---|\n| ` | {QUOTE} ` |",
        f"> ```\n> never closed\n\n> 1. [It is {QUOTE}](link)",
        f"<div>\n`{QUOTE}`\n</div>",
        f"\ufeff# It is {QUOTE}\r\n",
        "It is <!--= t/e/id\n:.1f -->9<!--/-->.",
    ],
)
def test_a_quote_that_is_shown_is_found(text):
    (quote,) = read_markup(text).quotes
    assert (quote.address, quote.format, text[slice(*quote.span)]) == ("t/e/id", ".1f", "9")


@pytest.mark.parametrize(
    "text",
    [
        f"``a ` b {QUOTE}``",
        f"Code:\n\n    {QUOTE}",
        f"1. ~~~\n   {QUOTE}\n   ~~~",
        f"````\n```\n{QUOTE}\n````",
        "\\<!--= t/e/id -->, and <!-- an ordinary comment -->",
    ],
)
def test_an_example_in_code_is_left_alone(text):
    markup = read_markup(text)
    assert (markup.quotes, markup.mistakes) == ([], [])


@pytest.mark.parametrize(
    "typed",
    [
        "<!-- = t/e/id -->9<!--/-->",
        "<!-- t/e/id -->9<!--/-->",
        "<!--= t/e/id -->9<!-- / -->",
        "<!--= t/e/id ->9<!--/-->",
        "<!-= t/e/id -->9<!--/-->",
        "<!\u2014= t/e/id \u2014>9<!\u2014/\u2014>",
        "<!--= t/e/id -->9\n\nlater",
    ],
)
def test_a_mistyped_quote_is_reported_once_at_its_line(typed):
    text = f"First.\nIt is {typed}."
    assert may_quote(text)
    assert [line for line, _ in read_markup(text).mistakes] == [2]


def test_a_readme_has_the_headings_that_a_renderer_shows(tmp_path):
    text = "Title\n=====\n\nQuestion:\n---\nWhy?\n\n```sh\n## a comment\n```\n## Method ##\nSo.\n"
    (tmp_path / "README.md").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    readme = read_readme(tmp_path, "folder")
    assert readme.title == "Title"
    assert readme.sections == {"question": "Why?\n\n```sh\n## a comment\n```", "method": "So."}
