"""The folders that a run needs. Each is named by a hash of all that shapes its contents.

So a result is fresh exactly when its folder exists, whatever the modification times say.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import SetupError
from ..paths import BUILD
from ..store.hashes import digest
from ..store.layout import check_destination
from . import machine
from .library import code_hash, judge_hash
from .packages import versions
from .readme import read_readme
from .settings import Settings, read_settings
from .sheet import REFERENCE, Result, RunSheet
from .sources import ExperimentFolder, find_experiments, select

KEY_LENGTH = 16


def plan_jobs(config: Mapping[str, object]) -> RunSheet:
    settings = read_settings(config)
    found = find_experiments(Path(settings.source))
    chosen = select(found, settings.experiments)
    _check_evidence(Path(settings.evidence), found.values())
    measured = [folder for folder in chosen if folder.backends(settings.backends)]
    idle = [folder.name for folder in chosen if folder not in measured]
    if idle and (settings.experiments or not measured):
        backends = ",".join(settings.backends)
        raise SetupError(f"backends={backends} has nothing to measure in {', '.join(idle)}")

    setups = _setups(settings)
    references = [_reference(settings, folder) for folder in measured]
    measurements = [
        _measurement(settings, folder, reference, backend, setups[backend])
        for folder, reference in zip(measured, references, strict=True)
        for backend in folder.backends(settings.backends)
    ]
    sources = {folder.name: folder.everything for folder in chosen}
    return RunSheet(settings, sources, references + measurements)


def _check_evidence(evidence: Path, folders: Iterable[ExperimentFolder]) -> None:
    check_destination(evidence)
    for folder in folders:
        if evidence.resolve().is_relative_to(folder.path):
            raise SetupError(
                f"the evidence would be inside {folder.name}/ and so among its own sources. "
                "Run from the folder above, or set `evidence`."
            )


def _setups(settings: Settings) -> dict[str, object]:
    """What each backend measures on."""
    browser = machine.find_browser(settings.browser)
    gpu = (settings.adapter, machine.driver_identity(), machine.browser_identity(browser))
    return {"chrome": (gpu, settings.clock), "wgpu": gpu, "peers": gpu, "cpu": machine.processor()}


def _reference(settings: Settings, folder: ExperimentFolder) -> Result:
    readme = read_readme(folder.path, folder.name)
    page = (readme.title, readme.question, folder.extra_hash("view.js"))
    key = _key(folder.sources, page, code_hash("reference"), versions("reference"))
    return _result(settings, folder, REFERENCE, key, folder.extra_hash("README.md"))


def _measurement(
    settings: Settings, folder: ExperimentFolder, reference: Result, backend: str, setup: object
) -> Result:
    key = _key(reference.raw, code_hash("measure"), versions(backend), settings.label, setup)
    return _result(settings, folder, backend, key)


def _result(
    settings: Settings, folder: ExperimentFolder, subject: str, key: str, *more: str
) -> Result:
    home = (BUILD / settings.scale / folder.name).as_posix()
    judge = _key(judge_hash(folder), versions("judge"), more)
    judged = f"{home}/judged-{subject}/{key}-{judge}"
    return Result(folder.name, subject, f"{home}/{subject}/{key}", judged)


def _key(*parts: object) -> str:
    return digest(*parts)[:KEY_LENGTH]
