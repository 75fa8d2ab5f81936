"""Joins the realms' tapes into one program. They share no object, so their order is free."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ....evidence.record import SHADERS, WALKTHROUGH_CASE, Recording, slug
from ....program.recording import RecordedPage, pack_recording, unpack_recording
from ....program.schema import Case, Creation, Program, Read, ShaderFile
from ....program.webgpu import DEFAULT_ALIGNMENTS, DEFAULT_LIMITS
from .atomics import COMMENT, ordered_by_atomics
from .tapes import Layout, Tape
from .translation import Data, Translation, Untranslatable

_TIMESTAMPS = "timestamp-query"


class Recorded(NamedTuple):
    recording: Recording
    packed: bytes = b""
    readbacks: bytes = b""

    def has_the_calls_of(self, other: "Recorded") -> bool:
        programs = [unpack_recording(r.packed).program for r in (self, other) if r.packed]
        return len(programs) == 2 and programs[0] == programs[1]


def assemble(
    tapes: Collection[Tape], layouts: Mapping[str, Layout], readbacks_name: str
) -> Recorded:
    """`layouts` has the captures by their names."""
    data = Data()
    # Which realm speaks first is chance.
    in_order = sorted(tapes, key=_fingerprint) if len(tapes) > 1 else tapes
    try:
        parts = [
            Translation(tape, f"{number}.", data, layouts, readbacks_name)
            for number, tape in enumerate(in_order)
        ]
    except Untranslatable as error:
        return Recorded(Recording(obstacle=str(error)))
    readbacks = b"".join(content for part in parts for content in part.readbacks)
    steps = [step for part in parts for step in part.steps]
    for step in steps:
        if isinstance(step, Read) and step.name == readbacks_name:
            step.shape = [len(readbacks)]
    objects = {handle: made for part in parts for handle, made in part.objects.items()}
    case = Case(
        name=WALKTHROUGH_CASE,
        steps=list(steps),
        features=sorted({name for part in parts for name in part.features} - {_TIMESTAMPS}),
        limits=_beyond_the_defaults(limit for part in parts for limit in part.limits),
    )
    program = Program(
        experiment=WALKTHROUGH_CASE,
        scale="quick",
        cases=[case],
        objects=objects,
        shaders=_shader_files(objects),
        data=b"".join(data.places),
    )
    recorded = RecordedPage(program, readbacks)
    packed = pack_recording(recorded)
    recording = Recording(
        sha256=hashlib.sha256(packed).hexdigest(),
        size=len(packed),
        calls=sum(part.calls for part in parts),
        readbacks=readbacks_name if readbacks else "",
        unread=sum(part.unread for part in parts),
        with_times=sorted(name for part in parts for name in part.with_times),
        ordered_by_atomics=ordered_by_atomics(recorded),
    )
    return Recorded(recording, packed, readbacks)


def _fingerprint(tape: Tape) -> tuple[int, bytes]:
    return len(tape.calls), hashlib.sha256(tape.data).digest()


def _beyond_the_defaults(granted: Iterable[tuple[str, int]]) -> dict[str, int]:
    limits: dict[str, int] = {}
    for name, value in granted:
        if name in DEFAULT_LIMITS and value > limits.get(name, DEFAULT_LIMITS[name]):
            limits[name] = value
        if name in DEFAULT_ALIGNMENTS and value < limits.get(name, DEFAULT_ALIGNMENTS[name]):
            limits[name] = value
    return limits


def _shader_files(objects: Mapping[str, Creation]) -> dict[str, list[ShaderFile]]:
    """A text is named after its label or else its first entry point, so that the name lasts."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    files = {}
    for handle, creation in objects.items():
        (call,) = creation.calls
        if call.method != "createShaderModule":
            continue
        code, label = call.args[0]["code"], call.args[0].get("label", "")
        if code not in names:
            stem = name = (
                _stem(label.removesuffix(".wgsl")) or _stem(_entry_point(code)) or "shader"
            )
            count = 1
            while name in taken:
                count += 1
                name = f"{stem}-{count}"
            taken.add(name)
            names[code] = f"{SHADERS}/{name}.wgsl"
        files[handle] = [ShaderFile(names[code], code.count("\n") + 1)]
    return files


def _stem(words: str) -> str:
    """A minifier's one or two letters are no name."""
    stem = slug(words.encode("ascii", "replace").decode())
    return stem if len(stem) > 2 else ""


def _entry_point(code: str) -> str:
    found = re.search(r"@(compute|vertex|fragment)\b[^{}]*?\bfn\s+(\w+)", COMMENT.sub("", code))
    if not found:
        return ""
    return found[1] if found[2] in ("main", "_start") or len(found[2]) < 3 else found[2]
