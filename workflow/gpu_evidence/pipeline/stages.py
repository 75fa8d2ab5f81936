"""What a job does: saved files in, saved files out. Each stage pays for its own imports only."""

from pathlib import Path

from ..backends.table import BACKENDS
from ..evidence.documents import read_json
from ..experiment.folder import ExperimentFolder
from .job_list import REFERENCE, TIMED, JobList, Result
from .machine_lock import machine_lock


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
            from ..backends.supervisor import Assignment, supervise

            job = Assignment(str(folder.path), result.subject, reference.raw, str(output), settings)
            supervise(job, log)
        else:
            from ..evidence.summary import Summary
            from ..judge.summarise import judge_reference, judge_run

            if result.subject == REFERENCE:
                judge_reference(folder, settings.scale, arrays, output)
            else:
                base = read_json(Path(reference.judged, "summary.json"), Summary)
                judge_run(folder, arrays, base, Path(result.raw), output)
