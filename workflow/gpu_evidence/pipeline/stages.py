"""What a job does: saved files in, saved files out. Each stage pays for its own imports only."""

from pathlib import Path

from ..backends.table import BACKENDS
from ..evidence.documents import read_json
from ..experiment.folder import ExperimentFolder
from .job_list import REFERENCE, TIMED, JobList, Result
from .machine_lock import machine_lock
from .packages import versions
from .settings import Settings


def run_stage(
    stage: str, jobs: JobList, result: Result, folder: ExperimentFolder, output: Path, log: Path
) -> None:
    settings, reference = jobs.settings, jobs.reference_of(folder.name)
    arrays = Path(reference.raw, "arrays.npz")
    jobs.refuse_edits({folder.name: folder})
    is_study = result.subject in BACKENDS and bool(BACKENDS[result.subject].study)
    timed = stage == "measure" and (is_study or Path(reference.raw, TIMED).exists())
    with machine_lock(alone=timed):
        if stage == "reference":
            from ..experiment.build import build_reference

            build_reference(folder, settings.scale, output)
        elif stage == "measure":
            measure(folder, result.subject, settings, Path(reference.raw), output, log)
        else:
            from ..evidence.summary import Summary
            from ..judge.saved import judge_reference, judge_run

            if result.subject == REFERENCE:
                judge_reference(folder, settings.scale, arrays, output)
            else:
                base = read_json(Path(reference.judged, "summary.json"), Summary)
                judge_run(folder, arrays, base, Path(result.raw), output)


def measure(
    folder: ExperimentFolder, name: str, settings: Settings, built: Path, output: Path, log: Path
) -> None:
    """`built` is the reference job's output."""
    from ..backends.supervisor import Worker

    with log.open("wb") as said, Worker(name, said) as worker:
        worker.warm_up(settings)
        from ..backends.assignment import Assignment
        from ..evidence.arrays import read_arrays
        from ..evidence.download import save_run
        from ..evidence.hashes import files_in
        from ..program.files import PROGRAM, read_program

        backend = BACKENDS[name]
        page = {file: (built / "page" / file).read_bytes() for file in files_in(built / "page")}
        assignment = Assignment(
            name,
            settings,
            read_program(page) if PROGRAM in page and not backend.study else None,
            page=page if backend.is_browser else {},
            folder=folder.path,
            reference=read_arrays(built / "arrays.npz") if backend.study else {},
        )
        record, arrays = worker.measure(assignment)
    record.versions |= versions("reference") | versions(name)
    save_run(output, record, arrays)
