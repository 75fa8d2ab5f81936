import sys
from pathlib import Path
from typing import Literal

from ..evidence.stored import open_evidence, without_current_run
from ..report.ci_formats import as_junit, as_markdown
from ..report.verdicts import printable, verdict_table
from .options import EVIDENCE


def verdicts(
    evidence: Path = EVIDENCE, *, format: Literal["table", "markdown", "junit"] = "table"
) -> int:
    """Print the stored verdicts. Exits 1 on a failure, or if an experiment has no current run.

    Parameters
    ----------
    evidence
        The evidence folder.
    format
        Markdown suits a CI job's summary, and JUnit XML its test reports.
    """
    stored = open_evidence(evidence)
    if format == "table":
        print(verdict_table({item.unit: item.summary for item in stored}), end="")
    else:
        print((as_markdown if format == "markdown" else as_junit)(stored), end="")
    lacking = without_current_run(stored)
    for experiment in lacking:
        print(printable(f"FAIL {experiment}: no run is current. Run it again."), file=sys.stderr)
    return int(bool(lacking) or any(item.summary.verdict == "fail" for item in stored))
