"""Where things are in an evidence folder.

A unit is a folder that is replaced as a whole: a reference, a page, the scripts that pages share,
or a run.
"""

from collections.abc import Iterable
from pathlib import Path

from ..errors import SetupError
from .hashes import HOSTING_FILES, SUMS, files_in, read_sums

REPORT, REPORT_PAGES, SOURCES = "index.html", "report", "sources"
INTRODUCTION, SOURCE_LIST = "README.md", ".files.json"
"""Under `sources/`: what the front page says, and the end of the name of an experiment's list."""
ARRAYS, RECORD, SUMMARY, IDENTITY = "arrays.npz", "record.json", "summary.json", "identity.json"
PAGE_CHECKS = "checks.bin"
"""Beside a reference: the judge's checks, as far as a page can apply them."""
OWN_REFERENCE = "reference.npz"
"""Beside a run that was made on another CPU's reference, whose last bits differ from ours."""
FAILED_RECORD, FAILED_ARRAYS = "failed-record.json", "failed-arrays.npz"
"""Beside a flaky run: the earlier run that failed."""
RECORDING = "recording.zip"
"""Beside a browser's run of an existing page, unless it is large. The record has its hash."""
LARGEST_PUBLISHED_RECORDING = 256 << 10
RAW = (ARRAYS, RECORD, IDENTITY, OWN_REFERENCE, FAILED_RECORD, FAILED_ARRAYS, RECORDING)
"""The files of a reference or a run that no judge writes."""
_NOT_EVIDENCE = "so it is not an evidence folder. It was left as it is."


def reference_unit(experiment: str, scale: str) -> str:
    return f"reference/{experiment}/full" if scale == "full" else f"reference/{experiment}"


def page_unit(experiment: str, scale: str) -> str:
    return f"pages/{experiment}/full" if scale == "full" else f"pages/{experiment}"


def run_unit(target: str, experiment: str) -> str:
    return f"runs/{target}/{experiment}"


def experiment_of(unit: str) -> str:
    return unit.split("/")[2 if unit.startswith("runs/") else 1]


def is_report(name: str) -> bool:
    return name == REPORT or name.startswith(f"{REPORT_PAGES}/")


def is_source(name: str) -> bool:
    return name.startswith(f"{SOURCES}/")


def unit_of(name: str) -> str | None:
    """The unit that holds a file; None for the report, the sources and what does not belong."""
    kind, *rest = name.split("/")
    if kind not in ("reference", "pages", "runs"):
        return None
    depth = 2 if kind == "runs" or (len(rest) > 2 and rest[1] == "full") else 1
    return "/".join([kind, *rest[:depth]]) if len(rest) > depth else None


def units_of(names: Iterable[str], kinds: tuple[str, ...]) -> list[str]:
    return sorted({unit for name in names if (unit := unit_of(name)) and unit.startswith(kinds)})


def read_index(evidence: Path, *, merging: bool = False) -> dict[str, str]:
    """The hashes of an evidence folder. Anything else is refused, whatever it is called."""
    if not evidence.is_dir():
        raise SetupError(f"{evidence} is not a folder")
    if not (evidence / SUMS).is_file():
        raise SetupError(f"{evidence} has no {SUMS}, {_NOT_EVIDENCE}")
    sums = read_sums(evidence, merging=merging)
    if REPORT not in sums:
        raise SetupError(f"{evidence / SUMS} lists no {REPORT}, {_NOT_EVIDENCE}")
    for name in sums:
        if not (is_report(name) or is_source(name) or unit_of(name)):
            raise SetupError(f"{evidence / SUMS} lists {name}, {_NOT_EVIDENCE}")
    return sums


def check_destination(evidence: Path) -> dict[str, str]:
    """As `read_index`, but a folder that is new or empty is welcome too."""
    if evidence.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise SetupError(f"{evidence} holds the working directory and cannot be the evidence")
    if not evidence.exists() or _is_empty(evidence):
        return {}
    return read_index(evidence, merging=True)


def _is_empty(folder: Path) -> bool:
    unlisted = folder.is_dir() and not (folder / SUMS).exists()
    return unlisted and set(files_in(folder)) <= set(HOSTING_FILES)
