"""The folders that a run needs. Each is named by a hash of all that shapes its contents.

So a result is fresh exactly when its folder exists, whatever the modification times say.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..backends.table import Backend, backends_for
from ..errors import SetupError
from ..evidence.hashes import digest
from ..evidence.layout import check_destination
from ..experiment.folder import ExperimentFolder, find_experiments, select
from ..experiment.readme import read_readme
from ..paths import BUILD
from .code_hashes import code_hash, judge_hash
from .job_list import REFERENCE, JobList, Result
from .packages import versions
from .settings import Settings, read_settings

KEY_LENGTH = 16


def plan_jobs(config: Mapping[str, object]) -> JobList:
    settings = read_settings(config)
    found = find_experiments(Path(settings.source))
    chosen = select(found, settings.experiments)
    _check_evidence(Path(settings.evidence), found.values())
    measured = [folder for folder in chosen if backends_for(folder, settings.backends)]
    idle = [folder.name for folder in chosen if folder not in measured]
    if idle and (settings.experiments or not measured):
        backends = ",".join(settings.backends)
        raise SetupError(f"backends={backends} has nothing to measure in {', '.join(idle)}")

    used = {backend for folder in measured for backend in backends_for(folder, settings.backends)}
    setups = {backend: backend.identity(settings) for backend in used}
    references = [_reference(settings, folder) for folder in measured]
    measurements = [
        _measurement(settings, folder, reference, backend, setups[backend])
        for folder, reference in zip(measured, references, strict=True)
        for backend in backends_for(folder, settings.backends)
    ]
    sources = {folder.name: folder.everything for folder in chosen}
    return JobList(settings, sources, references + measurements)


def _check_evidence(evidence: Path, folders: Iterable[ExperimentFolder]) -> None:
    check_destination(evidence)
    for folder in folders:
        if evidence.resolve().is_relative_to(folder.path):
            raise SetupError(
                f"the evidence would be inside {folder.name}/ and so among its own sources. "
                "Run from the folder above, or set `evidence`."
            )


def _reference(settings: Settings, folder: ExperimentFolder) -> Result:
    readme = read_readme(folder.path, folder.name)
    page = (readme.title, readme.question, folder.extra_hash("view.js"))
    key = _key(folder.sources, page, code_hash("reference"), versions("reference"))
    return _result(settings, folder, REFERENCE, key, folder.extra_hash("README.md"))


def _measurement(
    settings: Settings, folder: ExperimentFolder, reference: Result, backend: Backend, setup: object
) -> Result:
    key = _key(reference.raw, code_hash("measure"), versions(backend.name), settings.label, setup)
    return _result(settings, folder, backend.name, key)


def _result(
    settings: Settings, folder: ExperimentFolder, subject: str, key: str, *more: str
) -> Result:
    home = (BUILD / settings.scale / folder.name).as_posix()
    judge = _key(judge_hash(folder), versions("judge"), more)
    judged = f"{home}/judged-{subject}/{key}-{judge}"
    return Result(folder.name, subject, f"{home}/{subject}/{key}", judged)


def _key(*parts: object) -> str:
    return digest(*parts)[:KEY_LENGTH]
