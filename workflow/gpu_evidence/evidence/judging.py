"""Judges a stored reference or run. With an `output`, writes the summary and its pictures there."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .. import api as ge
from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from ..experiment.inputs import UNSEEN, Inputs, inputs_hash, path_input
from ..experiment.loader import forget_experiments, load_experiment, running
from ..experiment.tracing import following
from ..experiment.watchdog import watchdog
from ..judge.saved import read_reference, read_run_files, write_summary
from ..judge.summarise import judge_reference, judge_run
from ..judge.tally import Tally, absent
from ..pipeline.code_hashes import OUTSIDE, reference_inputs, run_inputs
from ..program.files import DATA, PROGRAM, read_program
from ..timing.sentences import CHECKS_FAILED
from ..timing.verdict import without_verdict
from .currency import Standing
from .hashes import file_hash
from .identity import StoredReference
from .layout import ARRAYS, FAILED_ARRAYS, FAILED_RECORD, PAGE_CHECKS, RECORD, RECORDING
from .published import read_published
from .summary import FLAKY, Summary

_TEXTS = ("README.md", "published.json")


def judge_stored_reference(
    folder: ExperimentFolder,
    scale: ge.Scale,
    stored: StoredReference,
    output: Path | None,
    deadline: float,
) -> tuple[Summary, Inputs]:
    """Also returns what the judge read besides the experiment's files."""
    reference = read_reference(stored.arrays, scale)
    with _judging(folder, deadline, output) as outside:
        experiment = load_experiment(folder)
        tally = judge_reference(experiment, reference)
        if output and PROGRAM in stored.page:
            judge = partial(experiment.definition.judge, reference)
            (output / PAGE_CHECKS).write_bytes(
                _page_checks(folder, judge, stored, tally.summary, deadline)
            )
    tally.summary.sources = stored.sources
    tally.summary.inputs = reference_inputs(folder, stored.arrays_hash)
    if output:
        for name in filter(folder.has, _TEXTS):
            (output / name).write_bytes((folder.path / name).read_bytes().replace(b"\r\n", b"\n"))
        _write(folder, tally, outside, output, deadline)
        # The judge may have kept something of the made-up readbacks.
        forget_experiments()
    return tally.summary, outside


def _page_checks(
    folder: ExperimentFolder,
    judge: Callable[[ge.Run], ge.Findings],
    stored: StoredReference,
    summary: Summary,
    deadline: float,
) -> bytes:
    from ..judge.export.checks_file import LONGEST_TAKE_SECONDS, checks_file

    program = read_program({name: stored.page[name].read_bytes() for name in (PROGRAM, DATA)})
    published = [figure.id for figure in read_published(folder.path) if figure.allowed is not None]
    with running(folder):
        return checks_file(
            judge,
            program,
            published=published,
            reference_failures=summary.failures(),
            seconds=min(LONGEST_TAKE_SECONDS, deadline / 10),
        )


def judge_stored_run(
    folder: ExperimentFolder,
    standing: Standing,
    base: Summary,
    files: Mapping[str, Path],
    output: Path | None,
    deadline: float,
) -> tuple[Summary, Inputs]:
    """`base` is the summary of the reference."""
    run = read_run_files(files[RECORD], files[ARRAYS])
    if (run.record.experiment, run.record.scale) != (folder.name, base.scale):
        raise SetupError(f"{files[RECORD]} is no record of {folder.name} at scale={base.scale}")
    recording = run.record.recording
    if RECORDING in files and not (recording and recording.sha256 == file_hash(files[RECORDING])):
        raise SetupError(f"{files[RECORDING]} is not the file that its record names")
    reference = read_reference(standing.arrays, base.scale)
    inputs = run_inputs(folder, standing.arrays_hash, file_hash(files[RECORD]), standing.program)
    with _judging(folder, deadline, output) as outside:
        experiment = load_experiment(folder)
        tally = judge_run(experiment, reference, base, run)
        if {FAILED_RECORD, FAILED_ARRAYS} <= files.keys() and tally.summary.verdict == "pass":
            earlier = read_run_files(files[FAILED_RECORD], files[FAILED_ARRAYS])
            if failures := judge_run(experiment, reference, base, earlier).summary.failures():
                _mark_flaky(tally, run, earlier, failures)
                inputs["failed"] = file_hash(files[FAILED_RECORD])
    tally.summary.sources, tally.summary.inputs = standing.sources, inputs
    if output:
        _write(folder, tally, outside, output, deadline)
    return tally.summary, outside


def _mark_flaky(tally: Tally, run: ge.Run, earlier: ge.Run, failures: list[str]) -> None:
    record = run.record
    problem = (
        f"this run passes, but the same program failed {', '.join(failures[:3])} on the same "
        f"driver at {earlier.record.time}. Find the cause, or drop both runs with "
        f"`gpu-evidence remove {record.target} --experiment {record.experiment}`"
    )
    tally.add(absent(FLAKY, [problem], "a failure stays until something changes"))
    tally.close()
    tally.summary.timings = [without_verdict(t, CHECKS_FAILED) for t in tally.summary.timings]


@contextmanager
def _judging(folder: ExperimentFolder, deadline: float, output: Path | None) -> Iterator[Inputs]:
    outside: Inputs = {}
    with watchdog(folder, "the judge", deadline):
        if not output:
            yield outside
            return
        with following(folder) as trace:
            yield outside
    # The hash of the judge covers these.
    files = (*folder.files, folder.path / "published.json")
    known = {path_input(kind, file, folder) for file in files for kind in ("file", "exists")}
    outside |= {name: state for name, state in trace.inputs.items() if name not in known}


def _write(
    folder: ExperimentFolder, tally: Tally, outside: Inputs, output: Path, deadline: float
) -> None:
    if outside:
        unique = secrets.token_hex() if UNSEEN in outside else ""
        tally.summary.inputs[OUTSIDE] = inputs_hash(unique, outside)
    with watchdog(folder, "a plot", deadline):
        write_summary(folder, tally, output)
