"""The quick loop: compile, play and judge in memory, with no workflow and nothing on disk."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from msgspec import structs

from .. import api as ge
from ..backends.assignment import Assignment, Visited, take_recording
from ..backends.pool import measure_all, warm_up
from ..backends.table import BACKENDS, Backend, with_recorder
from ..errors import SetupError
from ..evidence.summary import Summary
from ..experiment.build import Build, build
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import LoadedExperiment, explain, load_experiment
from ..experiment.reference import compute_reference, read_only
from ..experiment.reloading import fresh_imports
from ..judge.some_cases import findings_on, findings_without_the_rest
from ..judge.summarise import judge_reference, judge_run
from ..judge.tally import absent
from ..program.edits import only_cases
from ..program.schema import Program
from .settings import Settings, settings_for


def check_experiment(
    given: Path | ge.Experiment, cases: Sequence[str], settings: Settings, backends: Sequence[str]
) -> ge.CheckSummary:
    """Without `backends`, those that the table marks for checks."""
    folder = None if isinstance(given, ge.Experiment) else experiment_at(given)
    chosen = _backends(folder, backends, settings.scale)
    warm_up([backend.name for backend in chosen], settings)
    if not backends:
        # A browser that was added to record is then not taken for one that was asked for.
        settings = structs.replace(settings, backends=())
    with fresh_imports():
        if folder:
            experiment = load_experiment(folder)
        else:
            assert isinstance(given, ge.Experiment)
            experiment = LoadedExperiment("experiment", given)
        built, base = build_untimed(experiment, settings.scale)
        if cases:
            summaries = _check_cases(built, base, cases, settings, chosen)
        else:
            judged = play_and_judge(built, base, settings, chosen)
            summaries = {run.record.target: summary for run, summary in judged}
    return ge.CheckSummary.of({"reference": base, **summaries})


def experiment_at(path: Path) -> ExperimentFolder:
    """The folder, or any file in it."""
    folder = path.parent if path.is_file() else path
    if not (folder / "experiment.py").is_file():
        inside = sorted(file.parent.name for file in folder.glob("*/experiment.py"))
        hint = f" Name one of those inside it: {', '.join(inside)}." if inside else ""
        raise SetupError(f"{path} is not an experiment's folder: it has no experiment.py.{hint}")
    return ExperimentFolder(folder.resolve())


def build_untimed(experiment: LoadedExperiment, scale: ge.Scale) -> tuple[Build, Summary]:
    """With the summary of its reference."""
    built = build(experiment, compute_reference(experiment, scale), timed=False)
    return built, judge_reference(experiment, built.reference).summary


def play_and_judge(
    built: Build, base: Summary, settings: Settings, backends: Sequence[Backend]
) -> list[tuple[ge.Run, Summary]]:
    return [
        (run, judge_run(built.experiment, built.reference, base, run, timed=False).summary)
        for run in play_build(built, settings, backends)
    ]


def play_build(built: Build, settings: Settings, backends: Sequence[Backend]) -> list[ge.Run]:
    folder = built.experiment.folder
    assignments = [
        Assignment(
            backend.name,
            settings_for(backend, settings),
            built.program,
            page=built.page if backend.is_browser else {},
            folder=folder.path if folder else None,
            reference=dict(built.reference) if backend.study else {},
            timed=built.timed,
        )
        for backend in backends
    ]
    replaying = [bool(folder and backend.replays(folder)) for backend in backends]
    measured = measure_all([job for job, r in zip(assignments, replaying, strict=True) if not r])
    packed = take_recording(measured[0][1])
    if any(replaying):
        visited = Visited(*measured[0], packed)
        measured += measure_all(
            [replace(job, visited=visited) for job in compress(assignments, replaying)]
        )
    return [ge.Run(record, read_only(arrays)) for record, arrays in measured]


def _backends(
    folder: ExperimentFolder | None, names: Sequence[str], scale: ge.Scale
) -> list[Backend]:
    def can_measure(backend: Backend) -> bool:
        return backend.can_measure(folder) if folder else not backend.study

    if idle := [name for name in names if not can_measure(BACKENDS[name])]:
        raise SetupError(f"the backend {idle[0]} has nothing to measure in this experiment")
    possible = list(filter(can_measure, BACKENDS.values()))
    if scale != "quick":
        possible = [backend for backend in possible if not backend.quick_only]
    chosen = [BACKENDS[name] for name in names] or [b for b in possible if b.in_checks]
    return with_recorder(folder, chosen) if folder else chosen


def _check_cases(
    built: Build, base: Summary, cases: Sequence[str], settings: Settings, backends: list[Backend]
) -> dict[str, Summary]:
    program, experiment, reference = built.program, built.experiment, built.reference
    if not program or any(backend.study for backend in backends):
        raise SetupError("only a plan has cases to choose from")
    summaries = {}
    runs = play_build(replace(built, program=only_cases(program, cases)), settings, backends)
    for backend, run in zip(backends, runs, strict=True):
        findings: list[ge.Finding] | None = []
        if not any(case.errors or case.unsupported for case in run.record.cases):
            findings = findings_without_the_rest(experiment, reference, program, run)
        if findings is None:
            (everything,) = play_build(built, settings, [backend])
            findings = _findings_or_failure(cases, built, program, everything)
        summaries[run.record.target] = _summarise(built, base, run, cases, findings)
    return summaries


def _findings_or_failure(
    cases: Sequence[str], built: Build, program: Program, run: ge.Run
) -> list[ge.Finding]:
    try:
        return findings_on(cases, built.experiment, built.reference, program, run)
    except Exception as error:
        problems = [str(each) for case in run.record.cases for each in case.errors]
        problems.append(explain(built.experiment.folder, error))
        return [absent("judge finished", problems, "every check has to be reached")]


def _summarise(
    built: Build, base: Summary, run: ge.Run, cases: Sequence[str], findings: list[ge.Finding]
) -> Summary:
    sound = not any(case.errors or case.unsupported for case in run.record.cases)
    if sound and not findings:
        alone = [
            f"no check rests on {', '.join(cases)} alone: add the cases that it is held against"
        ]
        findings = [absent("everything was judged", alone, "a pass has to cover every case")]
    definition = replace(built.experiment.definition, judge=lambda *_: findings)
    experiment = replace(built.experiment, definition=definition)
    return judge_run(experiment, built.reference, base, run, timed=False, whole=False).summary
