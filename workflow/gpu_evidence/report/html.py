"""`index.html`: one file with no script, which opens offline."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..evidence.layout import REPORT, page_unit
from ..evidence.stored import Stored, stored_in
from ..pipeline.code_hashes import code_hash
from ..timing import sentences
from ..timing.units import duration
from . import formatting
from .chapter import Chapter


def write_report(folder: Path, names: Iterable[str]) -> None:
    (folder / REPORT).write_bytes(render_report(stored_in(folder, names)))


def render_report(stored: list[Stored]) -> bytes:
    by_experiment: dict[str, list[Stored]] = {}
    for item in stored:
        by_experiment.setdefault(item.experiment, []).append(item)
    runs = [item for item in stored if item.is_run]
    latest = {run.target: run for run in sorted(runs, key=lambda run: run.record.time)}
    page = (
        _environment()
        .get_template("report.html.j2")
        .render(
            generator=code_hash("report"),
            chapters=[Chapter(name, items) for name, items in sorted(by_experiment.items())],
            targets=sorted(latest.values(), key=_column_order),
            verdicts=Counter(run.summary.verdict for run in runs),
            checks=sum(len(item.summary.checks) for item in stored),
            caught=sum(control.caught for item in stored for control in item.summary.controls),
            page_unit=page_unit,
        )
    )
    return page.encode()


def _column_order(run: Stored) -> tuple[bool, bool, bool, str]:
    record = run.record
    return record.backend == "cpu", record.adapter.software, record.scale == "full", run.target


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # HTML in a README stays text, and its images would not be in the evidence.
    markdown = MarkdownIt("js-default").disable("image")
    environment.filters |= {
        "markdown": lambda text: Markup(markdown.render(text)),
        "duration": duration,
        "number": formatting.number,
        "interval": formatting.interval,
        "throughput": sentences.throughput,
        "sentence": sentences.sentence,
        "clock": sentences.CLOCKS.get,
        "share_used": formatting.share_used,
    }
    return environment
