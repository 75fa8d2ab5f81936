"""Hashes of the library's own code, stage by stage."""

from functools import cache

from ..evidence.hashes import digest
from ..experiment.folder import ExperimentFolder, content_hash, files_under
from ..paths import LIBRARY

OUTSIDE = "outside"
"""Among a summary's inputs if its judge read more than the experiment's files."""

_PROGRAM = ("api", "program", "wgsl", "page", "experiment", "timing/protocol.py")
_PARTS = {
    "program": _PROGRAM,
    "reference": (*_PROGRAM, "evidence/building.py", "evidence/identity.py"),
    "measure": ("backends", "timing/sampling.py"),
    "judge": ("api", "evidence/judging.py", "evidence/summary.py", "judge", "timing"),
    "report": (
        "report",
        "experiment/places.py",
        "experiment/readme.py",
        "timing/sentences.py",
        "timing/units.py",
        "backends/table.py",
    ),
}


@cache
def code_hash(stage: str) -> str:
    parts = [LIBRARY / part for part in _PARTS[stage]]
    files = [file for part in parts for file in ([part] if part.is_file() else files_under(part))]
    return digest(sorted(map(content_hash, files)))


def judge_hash(folder: ExperimentFolder) -> str:
    """What a summary depends on, besides the saved data and what the judge read elsewhere."""
    return digest(code_hash("judge"), folder.sources, folder.extra_hash("published.json"))


def reference_inputs(folder: ExperimentFolder, arrays: str) -> dict[str, str]:
    readme = folder.extra_hash("README.md")
    return {"judge": digest(judge_hash(folder), readme), "reference": arrays}


def run_inputs(
    folder: ExperimentFolder, reference: str, record: str, program: str
) -> dict[str, str]:
    judge = judge_hash(folder)
    return {"judge": judge, "reference": reference, "record": record, "program": program}
