"""A pipeline's checked twin: the same state and layout, with rewritten shaders.

The program's own objects stay as they are, so wgpu still validates them as it always does. The twin
and its bind groups are made from their descriptors, which `calls.py` leaves on them.
"""

import logging
import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import wgpu

from ...evidence.record import Hazard
from ...program.schema import Json, locate
from ..native import gaps
from .instrument import (
    HEADER_BINDINGS,
    KEPT_BINDING,
    SHADOW_BINDING,
    CannotFollow,
    Instrumented,
    instrument,
)
from .memory import MOST_BYTES, MOST_WORDS, Memory
from .rewrite import NOTE_WORDS, Observation

_STAGES = ("compute", "vertex", "fragment")


class Bound(NamedTuple):
    """The arguments of `setBindGroup`."""

    group: Any
    offsets: Sequence[int] = ()


class Binding(NamedTuple):
    """What to set for one dispatch or draw, and which bytes of the shadow to clear before."""

    groups: list[Bound]
    shadow: Any
    clear: range


@dataclass
class _Stage:
    module: Any
    shader: Instrumented
    findings: int


class Twin:
    def __init__(self, device: Any, memory: Memory, original: Any) -> None:
        self._device, self._memory = device, memory
        self._descriptor: Json = original.descriptor
        self._stages: list[_Stage] = []
        self._remarks: list[Hazard] = []
        self._groups: dict[tuple[object, ...], Any] = {}
        self._used_groups: set[int] = set()
        self._group_count = 1
        self.is_complete = True
        """False if a shader of the pipeline runs unchecked."""
        self.pipeline: Any = None
        """None if there is nothing to check, or if nothing can be."""
        self._rewrite_shaders()
        if self._stages and self.is_complete:
            self._make_pipeline()

    def bind(self, bound: dict[int, Bound]) -> Binding:
        headers, shadow_words = [], 0
        for stage in self._stages:
            header, shadow_words = self._header(stage, bound)
            headers.append(header)
        groups, shadow = [], self._memory.shadow(shadow_words)
        for index in range(self._group_count):
            theirs = bound.get(index) if self._uses_group(index) else None
            ours = (*headers, shadow, shadow_words) if index == 0 else ()
            key = (index, theirs and theirs.group, *ours)
            if key not in self._groups:
                entries = list(theirs.group.descriptor["entries"]) if theirs else []
                if index == 0:
                    entries += self._own_entries(headers, shadow, shadow_words)
                layout = self.pipeline.get_bind_group_layout(index)
                self._groups[key] = self._device.create_bind_group(layout=layout, entries=entries)
            groups.append(Bound(self._groups[key], theirs.offsets if theirs else ()))
        stale = range(4 * self._stages[0].shader.pool_words, 4 * shadow_words)
        return Binding(groups, shadow, stale)

    def give_up(self, reason: str) -> None:
        for stage in self._stages:
            shader = stage.shader
            self._remark(stage.module, shader.line, f"the {shader.stage} shader: {reason}")
        self.pipeline, self.is_complete = None, False

    def hazards(self) -> Iterator[Hazard]:
        """What was found since the last time."""
        self._groups.clear()
        yield from self._remarks
        for stage in self._stages:
            found = list(stage.shader.remarks)
            if words := NOTE_WORDS * len(stage.shader.probes):
                for findings in self._memory.take(stage.findings, words):
                    found += stage.shader.observations(findings)
            yield from (_placed(stage.module, observation) for observation in found)

    def _rewrite_shaders(self) -> None:
        for name in filter(self._descriptor.get, _STAGES):
            stage, module = self._descriptor[name], self._descriptor[name]["module"]
            overrides = tuple(sorted(stage.get("constants", {}).items()))
            try:
                shader = _instrumented(module.code, name, stage.get("entry_point"), overrides)
            except CannotFollow as error:
                self._remark(module, error.line, f"the {name} shader: {error}")
                self.give_up("another shader of its pipeline cannot be")
                return
            self._used_groups |= shader.groups
            if shader.probes or shader.storage:
                findings = self._memory.keep(NOTE_WORDS * len(shader.probes))
                self._stages.append(_Stage(module, shader, findings))
            else:
                self._remarks += [_placed(module, remark) for remark in shader.remarks]

    def _make_pipeline(self) -> None:
        device, descriptor = self._device, dict(self._descriptor)
        # wgpu also logs some refusals, which the player would take for the program's errors.
        log = logging.getLogger("wgpu")
        log.disabled = True
        try:
            for shader in (stage.shader for stage in self._stages):
                module = device.create_shader_module(code=shader.code)
                descriptor[shader.stage] = descriptor[shader.stage] | {"module": module}
            descriptor["layout"] = self._layout()
            if "compute" in descriptor:
                self.pipeline = device.create_compute_pipeline(**descriptor)
            else:
                self.pipeline = gaps.create_render_pipeline(device, descriptor)
        except wgpu.GPUError as error:
            self.give_up(f"wgpu refused its checked form ({gist(error)})")
        finally:
            log.disabled = False

    def _layout(self) -> Any:
        theirs = self._descriptor["layout"]
        if theirs == "auto":
            self._group_count = 1 + max(self._used_groups, default=0)
            return theirs
        first, *others = theirs.descriptor["bind_group_layouts"] or [None]
        entries = list(first.descriptor["entries"]) if first else []
        visibility = "|".join(stage.shader.stage.upper() for stage in self._stages)
        for binding in self._own_bindings():
            kind = "uniform" if binding in HEADER_BINDINGS.values() else "storage"
            entries.append({"binding": binding, "visibility": visibility, "buffer": {"type": kind}})
        self._group_count = 1 + len(others)
        layouts = [self._device.create_bind_group_layout(entries=entries), *others]
        return self._device.create_pipeline_layout(bind_group_layouts=layouts)

    def _uses_group(self, index: int) -> bool:
        """A group that is set may be left over from another pipeline."""
        if (layout := self._descriptor["layout"]) == "auto":
            return index in self._used_groups
        layouts = layout.descriptor["bind_group_layouts"]
        return index < len(layouts) and bool(
            layouts[index] and layouts[index].descriptor["entries"]
        )

    def _own_bindings(self) -> list[int]:
        headers = [HEADER_BINDINGS[stage.shader.stage] for stage in self._stages]
        return [*headers, KEPT_BINDING, *([SHADOW_BINDING] if self._has_shadow else [])]

    @property
    def _has_shadow(self) -> bool:
        return self._stages[0].shader.has_shadow

    def _own_entries(self, headers: list[bytes], shadow: Any, shadow_words: int) -> list[Json]:
        make, memory = self._device.create_buffer_with_data, self._memory
        resources = [{"buffer": make(data=header, usage="UNIFORM")} for header in headers]
        resources.append({"buffer": memory.kept, "size": 4 * memory.kept_words})
        if self._has_shadow:
            resources.append({"buffer": shadow, "size": 4 * shadow_words})
        pairs = zip(self._own_bindings(), resources, strict=True)
        return [{"binding": binding, "resource": resource} for binding, resource in pairs]

    def _header(self, stage: _Stage, bound: dict[int, Bound]) -> tuple[bytes, int]:
        """`ge__Header` of `log.wgsl`, and where the shadow ends."""
        header, end = struct.pack("IfI4x", stage.findings, math.inf, 2), stage.shader.pool_words
        for variable in stage.shader.storage:
            if variable.is_texture:
                view = _resource(bound[variable.group], variable.binding)
                size, marks = math.prod(view.size), 0
            else:
                buffer, offset, size = _bound_range(bound[variable.group], variable.binding)
                marks = self._memory.marks_for(buffer, offset)
            start, words = end, variable.shadow_words(size)
            if end + words > MOST_WORDS:
                start, words = 0, 0
                reason = f"races on `{variable.name}`: the shadow would pass {MOST_BYTES >> 20} MiB"
                self._remark(stage.module, variable.line, reason)
            end += words
            header += struct.pack("II8x", start, marks)
        return header.ljust(32, b"\0"), end

    def _remark(self, module: Any, line: int, reason: str) -> None:
        if (
            remark := _placed(module, Observation("unchecked", line, "", reason))
        ) not in self._remarks:
            self._remarks.append(remark)


def gist(error: Exception) -> str:
    """wgpu's messages run from the general to the particular."""
    return str(error).strip().splitlines()[-1].strip()[:200]


@lru_cache(maxsize=512)
def _instrumented(
    code: str, stage: str, entry: str | None, overrides: tuple[tuple[str, float], ...]
) -> Instrumented:
    return instrument(code, stage, entry, dict(overrides))


def _resource(bound: Bound, binding: int) -> Any:
    return next(e["resource"] for e in bound.group.descriptor["entries"] if e["binding"] == binding)


def _bound_range(bound: Bound, binding: int) -> tuple[Any, int, int]:
    """A buffer binding's buffer, offset and size."""
    descriptor, resource = bound.group.descriptor, _resource(bound, binding)
    if not isinstance(resource, dict):
        resource = {"buffer": resource}
    buffer, offset = resource["buffer"], resource.get("offset", 0)
    size = resource.get("size") or buffer.size - offset
    if bound.offsets:
        layout = descriptor["layout"].descriptor["entries"]
        dynamic = [e["binding"] for e in layout if e.get("buffer", {}).get("has_dynamic_offset")]
        offset += dict(zip(sorted(dynamic), bound.offsets, strict=False)).get(binding, 0)
    return buffer, offset, size


def _placed(module: Any, observation: Observation) -> Hazard:
    def place(line: int) -> str:
        return locate(module.files, line) or f"{module.label or 'shader'}:{line}"

    message = observation.message.replace("{other}", place(observation.other_line))
    return Hazard(
        observation.kind, place(observation.line), observation.subject, message, observation.cure
    )
