from functools import cache
from pathlib import Path

from ..errors import SetupError
from ..evidence.stored import open_evidence
from ..report.quotes import evidence_of, fill, find_documents, review, unbound
from ..report.verdicts import printable


def quotes(*documents: Path, write: bool = False) -> int:
    """Check the numbers that Markdown files quote from the evidence.

    Exits 1 if one differs from the evidence, or has no passing run behind it.

    Parameters
    ----------
    documents
        The files to check. By default, those in this folder and under docs/ that quote a number.
    write
        Correct the numbers that differ, as a run does.
    """
    chosen, problems, stored = documents or find_documents(), [], cache(open_evidence)
    if not chosen:
        raise SetupError("no Markdown file here or under docs/ quotes a figure")
    for document in chosen:
        if not (evidence := evidence_of(document)):
            raise SetupError(unbound(document))
        found = review(document, stored(evidence))
        if write and found.stale:
            fill(document, found)
        problems += found.wrong + found.absent
        if not write:
            problems += found.stale
    print(printable("\n".join(problems)) or f"The figures in {len(chosen)} documents are current.")
    return int(bool(problems))
