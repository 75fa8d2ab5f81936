"""What a job does: saved files in, saved files out. Each stage pays for its own imports only."""

import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from ..backends.table import BACKENDS
from ..errors import SetupError
from ..evidence.currency import Standing, names_today
from ..evidence.documents import read_json
from ..evidence.hashes import file_hash, files_in, is_plain_path
from ..evidence.identity import StoredReference, site_of
from ..evidence.layout import ARRAYS, RECORD, RECORDING, SUMMARY
from ..evidence.record import Record
from ..evidence.summary import Summary
from ..experiment.folder import ExperimentFolder
from ..experiment.inputs import UNSEEN, publishable, state_of
from ..experiment.site_listing import SITE, list_site
from ..experiment.slicing import study_code
from .builds import MANIFEST, Manifest, published_reference
from .machine_lock import TakeTurn
from .packages import versions
from .settings import Settings, settings_for

if TYPE_CHECKING:
    from ..backends.assignment import Visited


def reference(settings: Settings, folder: ExperimentFolder, output: Path) -> Manifest:
    from ..evidence.building import build_reference

    stored = published_reference(settings, folder.name)
    built = build_reference(folder, settings.scale, output, stored, settings.deadline)
    return Manifest(
        files=folder.sources,
        code=built.identity.code,
        inputs=built.inputs,
        stored=stored.hash if stored else "",
        takes_times=built.takes_times,
    )


def measure(
    settings: Settings,
    folder: ExperimentFolder,
    name: str,
    output: Path,
    log: Path,
    take_turn: TakeTurn,
    built: Path,
    recorded: Path | None = None,
) -> Manifest:
    """`built` is the reference job's output, and `recorded` a browser's run to replay."""
    from ..backends.supervisor import Worker
    from ..program.files import PROGRAM, read_program

    backend, today = BACKENDS[name], _reference_in(built)
    is_timed = backend.takes_times and not recorded
    is_timed &= bool(backend.study) or read_json(built / MANIFEST, Manifest).takes_times
    # A job that waits between cases keeps its GPU memory, of which a full run may need all.
    takes_turns = settings.scale == "quick" and PROGRAM in today.page and not backend.study
    if is_timed and not takes_turns:
        take_turn(True)
    # A study is the author's code, which gets an interpreter of its own.
    fork = sys.platform == "linux" and not backend.study
    # Starting a browser takes longer than most quick plans do.
    shared = backend.is_browser and takes_turns
    with log.open("wb") as said, Worker(name, said, fork=fork, shared=shared) as worker:
        worker.warm_up(settings)
        from ..backends.assignment import Assignment, take_recording
        from ..evidence.arrays import read_arrays
        from ..evidence.download import save_run

        page = {} if backend.study or recorded else _page(settings, folder, today)
        private = _private_files(folder, today, page) if backend.is_browser else {}
        page |= {f"{SITE}/{name}": file.read_bytes() for name, file in private.items()}
        assignment = Assignment(
            name,
            settings_for(backend, settings),
            read_program(page) if PROGRAM in page else None,
            page=page if backend.is_browser else {},
            folder=folder.path,
            reference=read_arrays(today.arrays) if backend.study else {},
            visited=_visited(recorded) if recorded else None,
            stay_open=worker.is_shared,
        )
        timed = assignment.program.timed_cases if is_timed and assignment.program else set()
        before_case = (lambda case: take_turn(case in timed)) if takes_turns else None
        record, arrays = worker.measure(assignment, before_case)
    take_turn(False)
    if packed := take_recording(arrays):
        (output / RECORDING).write_bytes(packed)
    if backend.study:
        manifest = _note_study(folder, record)
    elif recorded:
        manifest = read_json(recorded / MANIFEST, Manifest)
    else:
        manifest = _note_requests(folder, today, record, private)
    record.sources, record.program = names_today(folder, today, record)
    record.versions |= versions("reference") | versions(name)
    save_run(output, record, arrays)
    return manifest


def judge(
    settings: Settings, folder: ExperimentFolder, output: Path, built: Path, *of_a_run: Path
) -> Manifest:
    """`of_a_run` are the judged reference and the measurement; without them, judges the former."""
    from ..evidence.judging import judge_stored_reference, judge_stored_run

    today, deadline = _reference_in(built), settings.deadline
    if not of_a_run:
        _, inputs = judge_stored_reference(folder, settings.scale, today, output, deadline)
        return Manifest(inputs=inputs)
    judged, measured = of_a_run
    record, base = read_json(measured / RECORD, Record), read_json(judged / SUMMARY, Summary)
    standing = Standing(record.sources, record.program, today.arrays, today.arrays_hash)
    files = {name: measured / name for name in (RECORD, ARRAYS)}
    _, inputs = judge_stored_run(folder, standing, base, files, output, deadline)
    return Manifest(inputs=inputs)


def _visited(run: Path) -> "Visited":
    from ..backends.assignment import Visited
    from ..evidence.arrays import read_arrays

    record, file = read_json(run / RECORD, Record), run / RECORDING
    named = record.recording.sha256 if record.recording else ""
    if named and (not file.exists() or file_hash(file) != named):
        raise SetupError(f"{file} changed after it was written. Run again with --forceall.")
    return Visited(record, read_arrays(run / ARRAYS), file.read_bytes() if named else b"")


def _reference_in(built: Path) -> StoredReference:
    if not (found := StoredReference.at(built, built / "page")):
        raise SetupError(f"{built} changed after it was written. Run again with --forceall.")
    return found


def _page(settings: Settings, folder: ExperimentFolder, built: StoredReference) -> dict[str, bytes]:
    """A build outlasts an edit to a comment, after which errors need today's line numbers."""
    if built.identity and built.identity.files != folder.everything:
        from ..evidence.building import rebuild_page

        with tempfile.TemporaryDirectory() as scratch:
            if rebuild_page(folder, settings.scale, Path(scratch), built, settings.deadline):
                page = Path(scratch, "page")
                return {name: (page / name).read_bytes() for name in files_in(page)}
    return {name: file.read_bytes() for name, file in built.page.items()}


def _private_files(
    folder: ExperimentFolder, built: StoredReference, page: dict[str, bytes]
) -> dict[str, Path]:
    """An existing page may load them, but no build holds them."""
    if not built.identity or not built.identity.site:
        return {}
    private = list_site(site_of(built.identity, folder)).private
    return {name: file for name, file in private.items() if f"{SITE}/{name}" not in page}


def _note_requests(
    folder: ExperimentFolder, built: StoredReference, record: Record, private: Collection[str]
) -> Manifest:
    """The record of an existing page arrives with all that it asked for, and keeps the private."""
    site = built.identity.site if built.identity else ""
    requested = {name: f"file:{site}/{name}" for name in record.reads if is_plain_path(name)}
    record.reads = [read for name, read in requested.items() if name in private]
    return Manifest(inputs={read: state_of(read, folder) for read in requested.values()})


def _note_study(folder: ExperimentFolder, record: Record) -> Manifest:
    """The record arrives with all that the study read, and keeps what can be published.

    Variables and other programs belong to the machine that it measures, and not to the study.
    """
    study, reads = record.made_by.study, [name for name in record.reads if name != UNSEEN]
    for name in reads:
        if name.startswith("file:") and not publishable([name]):
            _refuse_data_of_the_project(folder, study, Path(name.removeprefix("file:")))
    record.reads = [name for name in publishable(reads) if not name.startswith("variable:")]
    inputs = {name: state_of(name, folder) for name in reads}
    return Manifest(files=folder.sources, code=study_code(folder, study).hash, inputs=inputs)


def _refuse_data_of_the_project(folder: ExperimentFolder, study: str, file: Path) -> None:
    """Caches and the system's files lie elsewhere, or in hidden folders."""
    roots = (root for root in (folder.path.parents[1], Path.cwd()) if root != root.parent)
    parts = next((file.relative_to(r).parts for r in roots if file.is_relative_to(r)), None)
    if parts and file.is_file() and not any(part.startswith(".") for part in parts):
        raise SetupError(
            f"{folder.name}/{study}.py reads {file.name}, and other machines could not tell when "
            'that changes. Name it in one plain string that starts with "../", or read it in '
            "`reference`."
        )
