"""Finds the captures that the order of a shader's atomics can reach."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ....program.recording import RecordedPage
from ....program.schema import Call, Calls, Read
from ....program.webgpu import BUFFER_USAGES, TEXTURE_USAGES

COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
# One that starts a statement drops its result, and with it the order of the invocations.
_WITH_RESULT = re.compile(r"[^;{}\s]\s*\batomic(?!Store|Load)[A-Z]\w*\s*\(")
_PHONY_ASSIGNMENT = re.compile(r"\b_\s*=")
_WRITABLE = {
    "createBuffer": BUFFER_USAGES["STORAGE"],
    "createTexture": TEXTURE_USAGES["STORAGE_BINDING"],
}


def ordered_by_atomics(recorded: RecordedPage) -> dict[str, str]:
    """For each such capture, the name of one shader that uses what an atomic returns."""
    program = recorded.program
    suspects = {
        name
        for name, code in recorded.shaders.items()
        if _WITH_RESULT.search(_PHONY_ASSIGNMENT.sub("", COMMENT.sub("", code)))
    }
    if not suspects:
        return {}
    steps = program.cases[0].steps
    calls = [call for made in program.objects.values() for call in made.calls]
    calls += [call for step in steps if isinstance(step, Calls) for call in step.calls]
    made_by, onward = {call.result: call for call in calls}, defaultdict(set)
    for call in calls:
        for source, destination in _flows(call, made_by):
            onward[source].add(destination)
    reached = {
        h: files[0].name for h, files in program.shaders.items() if files[0].name in suspects
    }
    waiting = list(reached)
    for handle in waiting:
        for destination in sorted(onward[handle] - reached.keys()):
            reached[destination] = reached[handle]
            waiting.append(destination)
    reads = (step for step in steps if isinstance(step, Read))
    return {read.name: reached[read.source] for read in reads if read.source in reached}


def _flows(call: Call, made_by: dict[str, Call]) -> Iterator[tuple[str, str]]:
    """From what to what the call may carry data. A pass mixes all that it is given."""
    given = list(_objects(call.args, made_by))
    match call.method:
        case "createComputePipeline" | "createRenderPipeline" | "createBindGroup":
            yield from ((each, call.result) for each in given)
        case "beginRenderPass":
            for attachment in given:
                yield from ((attachment, call.result), (call.result, attachment))
        case "finish":
            yield call.on, call.result
        case "setBindGroup":
            yield given[0], call.on
            for bound in _objects(made_by[given[0]].args, made_by):
                maker = made_by[bound]
                if maker.method in _WRITABLE and maker.args[0]["usage"] & _WRITABLE[maker.method]:
                    yield call.on, bound
        case method if method.startswith(("copy", "resolve")):
            yield given[0], given[1]
        case method if method.startswith(("set", "draw", "dispatch", "execute")):
            yield from ((each, call.on) for each in given)


def _objects(value: Any, made_by: dict[str, Call]) -> Iterator[str]:
    """The handles in it. A view stands for its texture."""
    if isinstance(value, dict) and "$object" in value:
        maker = made_by[value["$object"]]
        yield maker.on if maker.method == "createView" else maker.result
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects(item, made_by)
