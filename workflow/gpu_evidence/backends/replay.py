"""Has a backend play what was recorded in a browser, and keeps beside it what a judge compares."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..api.walkthrough import SECOND_VISIT
from ..evidence.arrays import Arrays
from ..evidence.record import (
    BROWSER_CAPTURES,
    WALKTHROUGH_CASE,
    Adapter,
    GpuError,
    Record,
    Replay,
    slug,
)
from ..program.edits import with_shaders
from ..program.recording import RecordedPage, unpack_recording
from ..program.schema import Case, Program
from ..program.webgpu import FEATURES
from ..wgsl.as_chrome import rounding_as_chrome
from .assignment import Announce, Assignment, Visited
from .table import BACKENDS

Measure = Callable[[Assignment, Announce], tuple[Record, Arrays]]

_DECORATION = re.compile(r"Validation Error|Caused by:|┌─.*|│ *\^+|│|= note: See.*")
_AFTER_AN_EXPECTED_ERROR = "wgpu stops at the first error, and the page is expected to make some"
_BROWSERS_API = {"win32": "D3D12", "darwin": "Metal"}.get(sys.platform, "Vulkan")


def replay(measure: Measure, assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    """Whatever keeps it from the end is an obstacle, since the browser took the same calls."""
    visited = assignment.visited
    assert visited
    theirs, (their_case,) = visited.record, visited.record.cases
    assert theirs.recording
    # An empty program still shows which adapter the replay would have had.
    nothing = Program(experiment="", scale="quick", cases=[Case(name=WALKTHROUGH_CASE, steps=[])])
    obstacle = visited.obstacle or theirs.recording.obstacle
    recorded = RecordedPage(nothing, b"") if obstacle else unpack_recording(visited.packed)
    recorded.program.experiment, recorded.program.scale = theirs.experiment, theirs.scale

    program = recorded.program
    if not BACKENDS[assignment.backend].finds_hazards:
        program = with_shaders(program, rounding_as_chrome)
    record, arrays = measure(replace(assignment, program=program), announce)
    (case,) = record.cases
    if case.errors:
        asked = recorded.program.cases[0].features
        meant = any(error.kind.startswith("GPU") for error in their_case.expected_errors)
        lead = _AFTER_AN_EXPECTED_ERROR if meant else "wgpu refuses what Chrome took"
        obstacle = f"{lead}: {_refusal(case.errors[0], set(asked) - set(record.features))}"
        case.errors, arrays = [], {}
    record.reads, record.recording = theirs.reads, theirs.recording
    record.replay = Replay(
        browser=theirs.adapter,
        same_driver=is_same_driver(theirs.adapter, record.adapter),
        obstacle=obstacle,
        unrepeated=_unrepeated(visited),
        comparisons=list(their_case.timed),
    )
    if not obstacle:
        case.infinities, case.work = their_case.infinities, their_case.work
        case.opaque = their_case.opaque
        case.read_from_gpu = [n for n in their_case.read_from_gpu if f"{case.name}/{n}" in arrays]
        arrays |= _browser_captures(visited, recorded, record)
    shaders = recorded.shaders.items()
    return record, arrays | {name: np.frombuffer(code.encode(), np.uint8) for name, code in shaders}


def is_same_driver(browser: Adapter, native: Adapter) -> bool:
    if browser.software or native.software:
        return all("swiftshader" in slug(adapter.name) for adapter in (browser, native))
    model = browser.details.get("model", "")
    return native.details.get("backend_type") == _BROWSERS_API and native.name in model


def _refusal(error: GpuError, lacking: set[str]) -> str:
    words = " ".join(_DECORATION.sub(" ", error.message).split())
    refusal = f"{error.place} {words}".lstrip()
    named = sorted(lacking.intersection(FEATURES))
    if named and re.search("feature|capabilit|would ignore", words, re.IGNORECASE):
        refusal += f" (of the page's features it lacks {', '.join(named)})"
    return refusal


def _captures_of(visited: Visited) -> Arrays:
    return {key.partition("/")[2]: array for key, array in visited.arrays.items()}


def _unrepeated(visited: Visited) -> list[str]:
    captures = _captures_of(visited)
    return [
        name
        for name, first in captures.items()
        if not np.array_equal(first, captures.get(name + SECOND_VISIT, first), equal_nan=True)
    ]


def _browser_captures(visited: Visited, recorded: RecordedPage, record: Record) -> Arrays:
    """Those to compare with, and those that the judge may read before it comes to ours."""
    assert record.recording
    replayed = record.cases[0].read_from_gpu
    captures = {n: a for n, a in _captures_of(visited).items() if not n.endswith(SECOND_VISIT)}
    if not replayed:
        captures = {}
    if record.made_by.finds_hazards:
        captures = {name: array for name, array in captures.items() if name not in replayed}
    elif name := record.recording.readbacks:
        captures[name] = np.frombuffer(recorded.readbacks, np.uint8)
    return {f"{BROWSER_CAPTURES}/{name}": array for name, array in captures.items()}
