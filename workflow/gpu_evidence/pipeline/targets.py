"""The summaries that a run asks Snakemake for. It only reads, and runs no experiment's code."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ..backends.table import Backend, backends_for, with_recorder
from ..errors import SetupError
from ..evidence.identity import StoredReference, refuse_namesake
from ..evidence.layout import check_destination
from ..evidence.swap import is_half_swapped
from ..experiment.folder import ExperimentFolder, select
from ..experiment.readme import read_readme
from ..experiment.slicing import program_code, study_code
from ..paths import BUILD
from .builds import (
    MANIFEST,
    REFERENCE,
    choose,
    key,
    published_reference,
    read_manifest,
    replay_stem,
)
from .code_hashes import code_hash, judge_hash
from .packages import versions
from .settings import Settings, settings_for


def wanted_summaries(
    settings: Settings,
    found: dict[str, ExperimentFolder],
    names: Sequence[str],
    *,
    prefix: Path = Path(),
    on_cluster: bool = False,
) -> list[Path]:
    """`prefix` is the folder in which a module's outputs lie; the paths leave it out."""
    chosen = select(found, tuple(names))
    _check_evidence(Path(settings.evidence), found.values())
    measured = [folder for folder in chosen if _backends(settings, folder)]
    idle = [folder.name for folder in chosen if folder not in measured]
    if idle and (names or not measured):
        listed, where = ",".join(settings.backends), f"{', '.join(idle)} at scale={settings.scale}"
        raise SetupError(f"backends={listed} has nothing to measure in {where}")
    summaries = []
    for folder in measured:
        read_readme(folder.path, folder.name)
        build = _build(settings, folder, prefix / BUILD / settings.scale / folder.name)
        judge = _judge(folder, build)
        runs: list[Path] = []
        for backend in _backends(settings, folder):
            recorded = runs[0] if backend.replays(folder) else None
            runs.append(_run(settings, folder, build, backend, on_cluster, recorded))
        summaries += [judge / REFERENCE, *(judge / run.name for run in runs)]
    return [summary.relative_to(prefix) for summary in summaries]


def _backends(settings: Settings, folder: ExperimentFolder) -> list[Backend]:
    backends = backends_for(folder, settings.backends)
    at_this_scale = [b for b in backends if settings.scale == "quick" or not b.quick_only]
    return with_recorder(folder, at_this_scale)


def _check_evidence(evidence: Path, folders: Iterable[ExperimentFolder]) -> None:
    if not is_half_swapped(evidence):
        check_destination(evidence)
    for folder in folders:
        if evidence.resolve().is_relative_to(folder.path):
            raise SetupError(
                f"the evidence would be inside {folder.name}/ and so among its own sources. "
                "Run from the folder above, or set `evidence`."
            )


def _build(settings: Settings, folder: ExperimentFolder, home: Path) -> Path:
    refuse_namesake(Path(settings.evidence), folder)
    published = published_reference(settings, folder.name)
    code = cache(lambda: program_code(folder))

    def holds(build: Path) -> bool:
        manifest = read_manifest(build / REFERENCE)
        if not manifest or not manifest.holds(folder, code):
            return False
        if not published or manifest.stored == published.hash:
            return True
        # Evidence may have been pulled since, whose reference has to be used in place of ours.
        ours = StoredReference.at(build / REFERENCE, build / REFERENCE / "page")
        return ours is not None and not published.stands_for(ours)

    stem = f"build-{key(code_hash('reference'), versions('reference'))}"
    return choose(home, stem, lambda build: (build / REFERENCE).is_dir(), holds)


def _run(
    settings: Settings,
    folder: ExperimentFolder,
    build: Path,
    backend: Backend,
    on_cluster: bool,
    recorded: Path | None,
) -> Path:
    code = cache(lambda: study_code(folder, backend.study)) if backend.study else None

    def holds(run: Path) -> bool:
        manifest = read_manifest(run)
        # The login node cannot see whether a node's GPU or driver has changed.
        return not on_cluster and manifest is not None and manifest.holds(folder, code)

    stem = f"{backend.name}-{_setup_key(settings_for(backend, settings), backend)}"
    if recorded:
        # A replay that met its deadline is a result, which a longer one should not keep.
        stem = replay_stem(f"{backend.name}-{key(stem, settings.deadline)}", recorded.name)
    return choose(build, stem, Path.is_dir, holds)


@cache
def _setup_key(settings: Settings, backend: Backend) -> str:
    setup = backend.identity(settings)
    return key(code_hash("measure"), versions(backend.name), settings.label, setup)


def _judge(folder: ExperimentFolder, build: Path) -> Path:
    def holds(judge: Path) -> bool:
        manifests = (read_manifest(file.parent) for file in judge.glob(f"[!.]*/{MANIFEST}"))
        return all(manifest and manifest.holds(folder) for manifest in manifests)

    shaped_by = judge_hash(folder), folder.extra_hash("README.md"), versions("judge")
    return choose(build, f"judge-{key(*shaped_by)}", Path.is_dir, holds)
