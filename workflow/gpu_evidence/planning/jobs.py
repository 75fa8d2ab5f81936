"""The folders that a run needs. Each is named by a hash of all that shapes its contents.

So a result is fresh exactly when its folder exists, whatever the modification times say.
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ..errors import SetupError
from ..paths import BUILD
from ..store.hashes import digest
from ..store.layout import check_destination
from . import machine
from .library import code_hash, judge_hash
from .packages import versions
from .readme import read_readme
from .settings import read_settings
from .sheet import REFERENCE, Result, RunSheet
from .sources import ExperimentFolder, find_experiments, select

KEY_LENGTH = 16


class Jobs:
    def __init__(self, config: Mapping[str, object]) -> None:
        self.settings = settings = read_settings(config)
        found = find_experiments(Path(settings.source))
        chosen = select(found, settings.experiments)
        self.folders = {folder.name: folder for folder in chosen}
        self.root = (BUILD / settings.scale).as_posix()
        self.references = {folder.name: self._reference(folder) for folder in chosen}
        check_destination(Path(settings.evidence))
        for folder in found.values():
            if Path(settings.evidence).resolve().is_relative_to(folder.path):
                raise SetupError(
                    f"the evidence would be inside {folder.name}/ and so among its own sources. "
                    "Run from the folder above, or set `evidence`."
                )

    @cached_property
    def results(self) -> list[Result]:
        """Only the process that plans the run may ask: a cluster's nodes have other drivers."""
        measurements = [
            self._measurement(folder, backend)
            for folder in self.folders.values()
            for backend in folder.backends(self.settings.backends)
        ]
        measured = {result.experiment for result in measurements}
        idle = [name for name in self.folders if name not in measured]
        if idle and (self.settings.experiments or not measured):
            backends = ",".join(self.settings.backends)
            raise SetupError(f"backends={backends} has nothing to measure in {', '.join(idle)}")
        return [self.references[name] for name in self.folders if name in measured] + measurements

    def sheet(self) -> RunSheet:
        sources = {name: folder.everything for name, folder in self.folders.items()}
        return RunSheet(self.settings, sources, self.results)

    def _reference(self, folder: ExperimentFolder) -> Result:
        readme = read_readme(folder.path, folder.name)
        page = (readme.title, readme.question, folder.extra_hash("view.js"))
        key = _key(folder.sources, page, code_hash("reference"), versions("reference"))
        return self._result(folder, REFERENCE, key, folder.extra_hash("README.md"))

    def _measurement(self, folder: ExperimentFolder, backend: str) -> Result:
        reference = self.references[folder.name].raw
        label = self.settings.label
        key = _key(reference, code_hash("measure"), versions(backend), label, self._setup[backend])
        return self._result(folder, backend, key)

    def _result(self, folder: ExperimentFolder, subject: str, key: str, *more: str) -> Result:
        home = f"{self.root}/{folder.name}"
        judge = _key(judge_hash(folder), versions("judge"), more)
        judged = f"{home}/judged-{subject}/{key}-{judge}"
        return Result(folder.name, subject, f"{home}/{subject}/{key}", judged)

    @cached_property
    def _setup(self) -> dict[str, object]:
        settings = self.settings
        browser = machine.find_browser(settings.browser)
        gpu = (settings.adapter, machine.driver_identity(), machine.browser_identity(browser))
        cpu = machine.processor()
        return {"chrome": (gpu, settings.clock), "wgpu": gpu, "peers": gpu, "cpu": cpu}


def _key(*parts: object) -> str:
    return digest(*parts)[:KEY_LENGTH]
