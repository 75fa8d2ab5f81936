"""The report's files: `index.html` and `report/`. They have no script, and open offline."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..evidence.layout import REPORT, REPORT_PAGES, SOURCES, experiment_of, page_unit, unit_of
from ..evidence.stored import Stored, stored_in
from ..timing import sentences
from ..timing.units import duration
from . import formatting, targets
from .chapter import Chapter
from .code import highlighted, is_shader, read_code, with_links
from .comparisons import comparisons_in, is_timing_plot
from .failures import failures_in
from .introduction import Introduction
from .listings import Listings
from .prose import markdown, without_comments
from .stamp import stamp


class ReportFile(NamedTuple):
    name: str
    stamp: str
    """Stands at its start, and changes with anything that it shows."""
    render: Callable[[], bytes]


def report_files(evidence: Path, sums: Mapping[str, str]) -> Iterator[ReportFile]:
    """`sums` has the hashes of all the other files."""
    stored = stored_in(evidence, sums)
    by_experiment: dict[str, list[Stored]] = {}
    for item in stored:
        by_experiment.setdefault(item.experiment, []).append(item)
    chapters = [
        Chapter(name, items, Listings(name, items, evidence, sums))
        for name, items in sorted(by_experiment.items())
    ]
    about = Introduction.of(evidence, stored)
    runs = [item for item in stored if item.is_run]
    yield _file(
        REPORT,
        "front.html.j2",
        sorted(sums.items()),
        about=about,
        chapters=chapters,
        runs=runs,
        verdicts=Counter(run.summary.verdict for run in runs),
        links=_links_to(chapters),
        has_sources=any(chapter.code.sources.files for chapter in chapters),
    )
    if chapters:
        yield _file(f"{REPORT_PAGES}/report.css", "stamped.css.j2", ())
    hashes: dict[str, list[tuple[str, str]]] = {name: [] for name in by_experiment}
    for name, sha256 in sorted(sums.items()):
        if (unit := unit_of(name)) and not unit.startswith("pages/"):
            hashes[experiment_of(unit)].append((name, sha256))
    code = {path for chapter in chapters for path in chapter.code.highlighted}
    home = about.readme.title
    for chapter in chapters:
        shown = sorted(name for name in chapter.code.sources.files if f"{SOURCES}/{name}" in code)
        inputs = (home, hashes[chapter.name], chapter.code.sources, shown)
        start, context = f"{REPORT_PAGES}/{chapter.name}", {"chapter": chapter, "home": home}
        yield _file(f"{start}.html", "experiment.html.j2", inputs, shown=shown, **context)
        if chapter.timed:
            yield _file(f"{start}.timings.html", "timings.html.j2", inputs, **context)
    for path in sorted(code):
        lines = partial(_lines, evidence / path)
        name, inputs_of_code = f"{REPORT_PAGES}/{path}.html", (home, sums[path])
        yield _file(name, "code.html.j2", inputs_of_code, path=path, lines=lines, home=home)


def _links_to(chapters: list[Chapter]) -> dict[str, str]:
    """Where a README's links to its experiments lead."""
    return {
        chapter.name + end: f"{REPORT_PAGES}/{chapter.name}.html"
        for chapter in chapters
        for end in ("", "/README.md")
    }


def _lines(file: Path) -> list[Markup]:
    return highlighted(file.name, read_code(file))


def _file(name: str, template: str, inputs: object, **context: object) -> ReportFile:
    made = stamp(name, inputs)
    top = "../" * name.count("/")
    pages = top.removeprefix("../") if top else f"{REPORT_PAGES}/"

    def render() -> bytes:
        found = _environment().get_template(template)
        return found.render(stamp=made, top=top, pages=pages, **context).encode()

    return ReportFile(name, made, render)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"page_unit": page_unit, "who": targets.who}
    environment.tests |= {
        "on_a_gpu": targets.is_on_a_gpu,
        "timing_plot": is_timing_plot,
        "shader": is_shader,
    }
    environment.filters |= {
        "markdown": markdown,
        "uncommented": without_comments,
        "with_links": with_links,
        "failures": failures_in,
        "comparisons": comparisons_in,
        "devices": targets.devices,
        "target_name": targets.target_name,
        "ways": targets.ways,
        "way_name": targets.way_name,
        "duration": duration,
        "clock": sentences.CLOCKS.get,
        "number": formatting.number,
        "plural": formatting.plural,
        "listed": formatting.listed,
        "interval": formatting.interval,
        "outcome": formatting.outcome,
        "share_used": formatting.share_used,
    }
    return environment
