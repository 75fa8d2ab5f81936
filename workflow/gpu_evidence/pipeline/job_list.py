"""What the planner hands to its jobs, as a file: no user's text ever stands in a command."""

from collections.abc import Mapping

from msgspec import Struct

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from ..paths import BUILD
from .settings import Settings

REFERENCE = "reference"
TIMED = "timed"
"""The empty file by which a built reference says that measuring its plan takes times."""
JOB_LIST = BUILD / "run.json"
MESSAGES = BUILD / "messages"
"""Jobs leave their errors and the closing table here, to be shown after Snakemake's own output."""


class Result(Struct, frozen=True):
    """A reference or a measurement (the `subject`), and the judge's folder for it."""

    experiment: str
    subject: str
    raw: str
    judged: str


class JobList(Struct):
    settings: Settings
    sources: dict[str, str]
    results: list[Result]

    def result_for(self, folder: str) -> Result:
        for result in self.results:
            if folder in (result.raw, result.judged):
                return result
        raise SetupError(f"{folder} is not part of the current run")

    def reference_of(self, experiment: str) -> Result:
        return next(r for r in self.results if (r.experiment, r.subject) == (experiment, REFERENCE))

    def refuse_edits(self, folders: Mapping[str, ExperimentFolder]) -> None:
        for name, folder in folders.items():
            if self.sources.get(name, folder.everything) != folder.everything:
                raise SetupError(f"{name} was edited during the run. Run again.")
