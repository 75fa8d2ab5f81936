"""Numbers in Markdown, bound to figures in the evidence. Only the numbers are ever written."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from ..errors import unknown
from ..evidence.layout import INTRODUCTION, read_index
from ..evidence.stored import Stored, stored_in
from .quote_syntax import Quote, may_quote, read_markup

_SUFFIXES = (".md", ".markdown")


class _Absent(Exception):
    """The run is not in the evidence, or has no verdict to stand on."""


@dataclass
class Review:
    filled: str
    stale: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)


def find_documents() -> list[Path]:
    """Markdown files in the working directory and under `docs/` that quote figures."""
    candidates = [*Path().iterdir(), *Path().glob("docs/**/*")]
    documents = (path for path in candidates if path.suffix.lower() in _SUFFIXES)
    return sorted(path for path in documents if path.is_file() and _has_quotes(path))


def _has_quotes(document: Path) -> bool:
    """Without its zero bytes, UTF-16 shows its quotes too, and is then refused by name."""
    text = _read(document).replace("\0", "")
    if not may_quote(text):
        return False
    markup = read_markup(text)
    return bool(markup.quotes or markup.mistakes)


def unbound(document: Path) -> str:
    return f"{document} needs a line such as <!-- evidence: evidence -->, and UTF-8 as its encoding"


def evidence_of(document: Path) -> Path | None:
    named = read_markup(_read(document)).evidence
    return (document.parent / named).resolve() if named else None


def fill_documents(evidence: Path, source: Path) -> tuple[bool, list[str]]:
    """Whether every quote was well formed, and what there is to tell."""
    bound = {path: evidence_of(path) for path in find_documents()}
    introduction = source / INTRODUCTION
    is_another = introduction.resolve() not in map(Path.resolve, bound)
    if is_another and introduction.is_file() and _is_beside(introduction, evidence):
        bound[introduction] = evidence.resolve()
    documents = [path for path in bound if bound[path] == evidence.resolve()]
    stored = stored_in(evidence, read_index(evidence)) if documents else []
    reviews = {path: review(path, stored) for path in documents}
    notes = [problem for found in reviews.values() for problem in found.wrong]
    notes += [unbound(path) for path in bound if not bound[path]]
    sound = not notes
    for path, found in reviews.items():
        if found.stale:
            fill(path, found)
            notes.append(f"Updated {len(found.stale)} quoted figures in {path}.")
        if found.absent:
            notes.append(
                f"Left {len(found.absent)} quoted figures alone, such as {found.absent[0]}"
            )
    return sound, notes


def _is_beside(document: Path, evidence: Path) -> bool:
    """Whether it names this evidence, and is not the copy inside it."""
    inside = document.resolve().is_relative_to(evidence.resolve())
    return not inside and _has_quotes(document) and evidence_of(document) == evidence.resolve()


def quoted_value(quote: Quote, stored: Iterable[Stored]) -> str | None:
    """As Markdown. None if the evidence has no passing run with that figure."""
    runs = {(item.target, item.experiment): item for item in stored}
    try:
        return _render(_evaluate(quote.address, runs), quote.format)
    except (_Absent, ValueError, TypeError, ZeroDivisionError):
        return None


def review(document: Path, stored: Iterable[Stored]) -> Review:
    runs = {(item.target, item.experiment): item for item in stored}
    text, found, position = _read(document), Review(""), 0
    markup = read_markup(text)
    found.wrong = [f"{document}:{line}: {mistake}" for line, mistake in markup.mistakes]
    for quote in markup.quotes:
        (start, end), place = quote.span, f"{document}:{quote.line}: {quote.address}"
        try:
            value = _render(_evaluate(quote.address, runs), quote.format)
        except _Absent as reason:
            found.absent.append(f"{place}: {reason}")
        except (ValueError, TypeError, ZeroDivisionError) as error:
            found.wrong.append(f"{place}: {error}")
        else:
            if value != text[start:end]:
                found.stale.append(f"{place}: says {text[start:end]}, but the evidence has {value}")
            found.filled += text[position:start] + value
            position = end
    found.filled += text[position:]
    return found


def fill(document: Path, found: Review) -> None:
    real = document.resolve()
    new = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        new.write_bytes(found.filled.encode(errors="surrogateescape"))
        new.chmod(real.stat().st_mode)
        new.replace(real)
    finally:
        new.unlink(missing_ok=True)


def _evaluate(address: str, runs: dict[tuple[str, str], Stored]) -> Any:
    """`a / b` divides two figures; further names after the id go into a dict or a list."""
    if " / " in address:
        above, below = (_evaluate(part.strip(), runs) for part in address.split(" / ", 1))
        return above / below
    if address.count("/") < 2:
        raise ValueError("expected target/experiment/id")
    target, experiment, rest = address.split("/", 2)
    run = runs.get((target, experiment))
    if not run or run.summary.verdict != "pass":
        nearest = (
            [] if run else get_close_matches(f"{target}/{experiment}", map("/".join, runs), 1, 0.92)
        )
        hint = "".join(f". Did you mean {name}?" for name in nearest)
        raise _Absent(f"{experiment} has no passing run on {target}{hint}")
    value: Any = run.summary.figures
    if rest.startswith("timings/"):
        value = {"timings": {t.name: to_builtins(t) for t in run.summary.timings}} | value
    while rest:
        items = dict(enumerate(value)) if isinstance(value, list) else value
        names = {str(key): key for key in items} if isinstance(items, dict) else {}
        # An id may hold slashes itself.
        fitting = [name for name in names if f"{rest}/".startswith(f"{name}/")]
        if not fitting:
            raise ValueError(unknown("figure", rest, names))
        name = max(fitting, key=len)
        value, rest = items[names[name]], rest[len(name) + 1 :]
    return value


def _render(value: Any, style: str | None) -> str:
    from .tables import markdown_text

    if isinstance(value, dict) or value is None:
        raise ValueError("this figure is not a number, a text or a list of them")
    if isinstance(value, list):
        return ", ".join(_render(item, style) for item in value)
    text = format(value, style or (".4g" if isinstance(value, float) else ""))
    return markdown_text(text).replace("\\<", "&lt;")


def _read(document: Path) -> str:
    """Every byte survives the round trip: a BOM, line ends, an old Windows code page."""
    return document.read_bytes().decode(errors="surrogateescape")
