"""Tables of text, for a terminal or as Markdown. Cells stay text in both."""

import re
from collections.abc import Sequence

from .verdicts import printable


def print_table(rows: Sequence[Sequence[str]], title: str = "") -> None:
    """The first row is the header."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    header, *body = ([Text(printable(cell)) for cell in row] for row in rows)
    table = Table(
        *(Column(cell, overflow="fold") for cell in header), box=SIMPLE_HEAD, show_edge=False
    )
    for row in body:
        table.add_row(*row)
    console = Console()
    if title:
        console.print(Text(printable(title), style="bold"))
    # A pipe has no width to fit.
    (console if console.is_terminal else Console(width=1000)).print(table)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in rows)
    return "\n".join([header, "|" + " --- |" * len(rows[0]), *body]) + "\n"


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$!@]", r"\\\g<0>", " ".join(printable(text).split()))
