"""Judges a saved reference, or a saved run against it."""

import dataclasses
import shutil
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from .. import api as ge
from ..errors import SetupError
from ..evidence.arrays import read_arrays
from ..evidence.documents import read_json, write_json
from ..evidence.hashes import file_hash
from ..evidence.published import read_published
from ..evidence.record import Record
from ..evidence.summary import PictureFile, Summary
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import explained, load
from ..pipeline.code_hashes import reference_inputs, run_inputs
from ..timing.plot import SVG_SIZE, comparison_svg
from ..timing.verdict import CHECKS_FAILED, SOFTWARE_NOTE, without_verdict
from .reproduction import reproduced
from .soundness import coverage_check, measurement_checks
from .tally import Tally, absent


def judge_reference(
    folder: ExperimentFolder, scale: ge.Scale, arrays: Path, output: Path | None = None
) -> Summary:
    """With `output`, also writes the summary there, with its pictures and the texts it cites."""
    experiment = load(folder, "experiment", "experiment", ge.Experiment)
    reference, arrays_hash = _reference(arrays, scale)
    tally, published = Tally(folder, scale), read_published(folder.path)
    if judge := experiment.judge_reference:
        tally.hear(lambda: judge(reference))
    tally.hear(lambda: reproduced(published, tally.summary.figures))
    summary = tally.close()
    summary.inputs = reference_inputs(folder, arrays_hash)
    if output:
        for name in filter(folder.has, ("README.md", "published.json")):
            shutil.copyfile(folder.path / name, output / name)
        _write(folder, tally, [], output)
    return summary


def judge_run(
    folder: ExperimentFolder, arrays: Path, base: Summary, saved: Path, output: Path | None = None
) -> Summary:
    """`arrays` and `base` are the reference's; `saved` holds the record and its arrays."""
    run = read_run(saved)
    if (run.record.experiment, run.record.scale) != (folder.name, base.scale):
        raise SetupError(f"{saved}: the record is not one of {folder.name} at scale={base.scale}")
    reference, arrays_hash = _reference(arrays, base.scale)
    tally, published = Tally(folder, base.scale), read_published(folder.path)
    summary, comparisons = tally.summary, list[ge.Comparison]()
    is_study = run.backend in ("cpu", "peers")
    if is_study:
        judge = load(folder, run.backend, "study", ge.Study).judge
    else:
        judge = load(folder, "experiment", "experiment", ge.Experiment).judge

    tally.add(absent("reference holds", base.failures(), "a run is only as right as its reference"))
    tally.hear(lambda: measurement_checks(run))
    general, tally.broken = len(summary.checks), bool(summary.failures())
    walked = folder.has("walkthrough.py") and not is_study
    tally.hear(lambda: _labelled(judge(reference, run), run) if walked else judge(reference, run))
    if not tally.broken:
        tally.add(coverage_check(run, summary, len(summary.checks) - general))
    tally.hear(lambda: _timings(run, comparisons))
    tally.hear(lambda: reproduced(published, summary.figures))
    if not is_study:
        summary.figures = base.figures | summary.figures
        required = [figure.id for figure in published if figure.required]
        if required and not tally.broken:
            missing = [name for name in required if name not in summary.figures]
            tally.add(
                absent("published figures are computed", missing, "published.json lists them")
            )
    tally.close()

    if any(not check.passed for check in summary.checks):
        summary.timings = [without_verdict(timing, CHECKS_FAILED) for timing in summary.timings]
    if run.software:
        summary.timings = [replace(timing, note=SOFTWARE_NOTE) for timing in summary.timings]
    summary.inputs = run_inputs(folder, arrays_hash, file_hash(saved / "record.json"))
    if output:
        _write(folder, tally, comparisons, output)
    return summary


def read_run(saved: Path) -> ge.Run:
    record = read_json(saved / "record.json", Record)
    if record.arrays_sha256 != file_hash(saved / "arrays.npz"):
        raise SetupError(f"{saved / 'arrays.npz'} is not the file that its record names")
    return ge.Run(record, read_arrays(saved / "arrays.npz"))


def _reference(arrays: Path, scale: ge.Scale) -> tuple[ge.Reference, str]:
    arrays_hash = file_hash(arrays)
    return _read_reference(arrays, scale, arrays_hash), arrays_hash


@lru_cache(maxsize=1)
def _read_reference(arrays: Path, scale: ge.Scale, contents: str) -> ge.Reference:
    """Every target of an experiment is judged against the same one."""
    return ge.Reference(read_arrays(arrays), scale)


def _labelled(findings: ge.Findings, run: ge.Run) -> ge.Findings:
    """Once a judge has read anything but a screenshot, its checks may rest on the page's word."""
    for finding in findings:
        if isinstance(finding, ge.Check) and any(run.arrays[k].ndim == 1 for k in run.consulted):
            finding = dataclasses.replace(finding, self_reported=True)
        yield finding


def _timings(run: ge.Run, comparisons: list[ge.Comparison]) -> Iterator[ge.Timing]:
    for case in run.record.cases:
        for name, timed in case.timed.items():
            if timed.margin and name in run[case.name]:
                comparison = run[case.name].comparison(name)
                yield from comparison.timings()
                comparisons.append(comparison)


def _write(
    folder: ExperimentFolder, tally: Tally, comparisons: list[ge.Comparison], output: Path
) -> None:
    from .drawing import draw, file_stem

    summary, taken = tally.summary, set[str]()
    for drawing in tally.drawings:
        file = f"{file_stem(drawing.name, taken)}.png"
        try:
            with explained(folder):
                size = draw(drawing, output / file)
            summary.pictures.append(PictureFile(file, drawing.caption, *size))
        except SetupError:
            # Wrong data may not be drawable, and must still be published as a failure.
            if summary.verdict == "pass":
                raise
    for comparison in comparisons:
        if svg := comparison_svg(comparison):
            file = f"{file_stem(f'timing-{comparison.name}', taken)}.svg"
            (output / file).write_bytes(svg.encode())
            summary.pictures.append(PictureFile(file, comparison.name, *SVG_SIZE))
    write_json(output / "summary.json", summary)
