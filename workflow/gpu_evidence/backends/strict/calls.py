"""The calls that strict makes differently from wgpu, or takes note of."""

from typing import Any

from ...evidence.record import Hazard
from ...program.schema import Json, Program
from ..native import gaps
from ..native.calls import Calls
from .memory import Memory
from .passes import ComputePass, Drawing
from .pipelines import Twin


class StrictCalls(Calls):
    def __init__(self, device: Any, program: Program, limits: dict[str, int]) -> None:
        super().__init__(device, program, limits)
        self.memory = Memory(device)
        self.checking = True
        """False while an error is expected, which must then be wgpu's own."""
        self.watching = True
        """False in a case whose dispatches run unchanged."""
        self._twins_in_use: dict[Twin, None] = {}

    def hazards(self) -> list[Hazard]:
        """What was found since the last time."""
        twins, self._twins_in_use = self._twins_in_use, {}
        return [hazard for twin in twins for hazard in twin.hazards()]

    def create_shader_module(self, device: Any, descriptor: Json) -> Any:
        module = super().create_shader_module(device, descriptor)
        module.files = self.program.shaders.get(self.making, [])
        return module

    def create_bind_group_layout(self, device: Any, descriptor: Json) -> Any:
        return _described(device.create_bind_group_layout(**descriptor), descriptor)

    def create_pipeline_layout(self, device: Any, descriptor: Json) -> Any:
        return _described(device.create_pipeline_layout(**descriptor), descriptor)

    def create_bind_group(self, device: Any, descriptor: Json) -> Any:
        return _described(device.create_bind_group(**descriptor), descriptor)

    def create_compute_pipeline(self, device: Any, descriptor: Json) -> Any:
        return _described(super().create_compute_pipeline(device, descriptor), descriptor)

    def create_render_pipeline(self, device: Any, descriptor: Json) -> Any:
        return _described(super().create_render_pipeline(device, descriptor), descriptor)

    def begin_compute_pass(self, encoder: Any, descriptor: Json | None = None) -> Any:
        if not (self.checking and self.watching):
            return encoder.begin_compute_pass(**descriptor or {})
        if descriptor and descriptor.get("timestamp_writes"):
            # Resolving a query that was never written hangs SwiftShader.
            encoder.begin_compute_pass(**descriptor).end()
        return ComputePass(encoder, self.memory, self._twin_of)

    def begin_render_pass(self, encoder: Any, descriptor: Json) -> Any:
        return self._drawing(super().begin_render_pass(encoder, descriptor))

    def create_render_bundle_encoder(self, device: Any, descriptor: Json) -> Any:
        return self._drawing(gaps.create_render_bundle_encoder(device, descriptor))

    def write_buffer(
        self,
        queue: Any,
        buffer: Any,
        offset: int,
        data: memoryview,
        start: int = 0,
        size: int | None = None,
    ) -> None:
        queue.write_buffer(buffer, offset, data, start, size)
        self.memory.note_write(buffer, offset, data.nbytes - start if size is None else size)

    def write_mapped_range(self, buffer: Any, data: memoryview, offset: int) -> None:
        gaps.write_mapped_range(buffer, data, offset)
        self.memory.note_write(buffer, offset, data.nbytes)

    def clear_buffer(self, encoder: Any, buffer: Any, *part: int) -> None:  # type: ignore[override]
        gaps.clear_buffer(encoder, buffer, *part)
        self.memory.note_write(buffer, *part)

    def copy_buffer_to_buffer(self, encoder: Any, *arguments: Any) -> None:
        encoder.copy_buffer_to_buffer(*arguments)
        self.memory.note_copy(*arguments)

    def copy_texture_to_buffer(self, encoder: Any, texels: Json, rows: Json, size: Any) -> None:
        gaps.copy_texture_to_buffer(encoder, texels, rows, size)
        self.memory.note_write(rows["buffer"], rows.get("offset", 0))

    def resolve_query_set(
        self, encoder: Any, queries: Any, first: int, count: int, buffer: Any, offset: int
    ) -> None:
        encoder.resolve_query_set(queries, first, count, buffer, offset)
        self.memory.note_write(buffer, offset, 8 * count)

    def _drawing(self, encoder: Any) -> Any:
        return Drawing(encoder, self.memory, self._twin_of) if self.checking else encoder

    def _twin_of(self, pipeline: Any) -> Twin:
        if not hasattr(pipeline, "twin"):
            pipeline.twin = Twin(self.device, self.memory, pipeline)
        twin: Twin = pipeline.twin
        self._twins_in_use[twin] = None
        return twin


def _described(made: Any, descriptor: Json) -> Any:
    made.descriptor = descriptor
    return made
