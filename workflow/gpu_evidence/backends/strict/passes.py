"""Stand-ins for pass and bundle encoders, which put each pipeline's twin in its place.

Pipelines and bind groups are held back until a dispatch or a draw, when all of them are known.
"""

from collections.abc import Callable, Sequence
from typing import Any

import wgpu

from .memory import Memory
from .pipelines import Binding, Bound, Twin, gist


class _Encoder:
    def __init__(self, real: Any, memory: Memory, twin_of: Callable[[Any], Twin]) -> None:
        self._real, self._memory, self._twin_of = real, memory, twin_of
        self._pipeline: Any = None
        self._bound: dict[int, Bound] = {}
        self._binding: Binding | None = None
        self._is_current = False
        self.pipelines: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def set_pipeline(self, pipeline: Any) -> None:
        self._pipeline, self._is_current = pipeline, False

    def set_bind_group(self, index: int, group: Any, offsets: Sequence[int] = ()) -> None:
        self._bound[index], self._is_current = Bound(group, offsets), False
        if group is None:
            del self._bound[index]

    def _choose(self) -> None:
        """Finds the twin's bind groups, or else leaves `_binding` empty."""
        self._binding = None
        if not self._pipeline:
            return
        twin = self._twin_of(self._pipeline)
        if self._pipeline not in self.pipelines:
            self.pipelines.append(self._pipeline)
        try:
            self._binding = twin.bind(self._bound) if twin.pipeline else None
        except (wgpu.GPUError, LookupError, StopIteration) as error:
            # Most likely the bind groups do not suit the pipeline, which wgpu will now say.
            twin.give_up(f"its bind groups could not be extended ({gist(error)})")
        if not twin.is_complete:
            self._assume_all_written()

    def _apply(self) -> None:
        if self._binding:
            self._real.set_pipeline(self._twin_of(self._pipeline).pipeline)
        elif self._pipeline:
            self._real.set_pipeline(self._pipeline)
        groups = enumerate(self._binding.groups) if self._binding else self._bound.items()
        for index, (group, offsets) in groups:
            self._real.set_bind_group(index, group, list(offsets))
        self._is_current = True

    def _assume_all_written(self) -> None:
        for bound in self._bound.values():
            for entry in bound.group.descriptor["entries"]:
                resource = entry["resource"]
                resource = resource["buffer"] if isinstance(resource, dict) else resource
                if isinstance(resource, wgpu.GPUBuffer):
                    self._memory.note_write(resource)


class ComputePass(_Encoder):
    def __init__(self, encoder: Any, memory: Memory, twin_of: Callable[[Any], Twin]) -> None:
        super().__init__(encoder.begin_compute_pass(), memory, twin_of)
        self._encoder = encoder

    def dispatch_workgroups(self, *counts: int) -> None:
        self._prepare()
        self._real.dispatch_workgroups(*counts)

    def dispatch_workgroups_indirect(self, buffer: Any, offset: int) -> None:
        self._prepare()
        self._real.dispatch_workgroups_indirect(buffer, offset)

    def push_debug_group(self, label: str) -> None:
        """A group could not span the passes that this one is split into."""

    def pop_debug_group(self) -> None:
        pass

    def _prepare(self) -> None:
        if not self._is_current:
            self._choose()
        if self._binding and (stale := self._binding.clear):
            # Dispatches are ordered, so each starts with an empty shadow. No pass can clear it.
            self._real.end()
            self._encoder.clear_buffer(self._binding.shadow, stale.start, len(stale))
            self._real, self._is_current = self._encoder.begin_compute_pass(), False
        if not self._is_current:
            self._apply()


class Drawing(_Encoder):
    """A render pass, or a render bundle's encoder."""

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._real, name)
        if not name.startswith("draw"):
            return method

        def draw(*arguments: Any) -> None:
            if not self._is_current:
                self._choose()
                self._apply()
            method(*arguments)

        return draw

    def finish(self, **descriptor: Any) -> Any:
        bundle = self._real.finish(**descriptor)
        bundle.pipelines = self.pipelines
        return bundle

    def execute_bundles(self, bundles: list[Any]) -> None:
        for bundle in bundles:
            for pipeline in getattr(bundle, "pipelines", ()):
                self._twin_of(pipeline)
        self._real.execute_bundles(bundles)
        self._pipeline, self._bound, self._is_current = None, {}, False
