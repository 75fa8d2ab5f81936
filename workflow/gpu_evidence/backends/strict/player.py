"""Plays a program with checked pipelines, and saves what they find with each case."""

import numpy as np

from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord, Hazard
from ...program import schema
from ...program.webgpu import DEFAULT_LIMITS
from ..native.player import Player
from .calls import StrictCalls

_VERTEX_STORES = "vertex-writable-storage"
# Strict's own bindings come on top of what the program may use.
_EXTRA_LIMITS = {
    "maxStorageBuffersPerShaderStage": 2,
    "maxUniformBuffersPerShaderStage": 2,
    "maxComputeWorkgroupStorageSize": 16,
}


class StrictPlayer(Player):
    calls: StrictCalls

    def open_device(self) -> StrictCalls:
        limits = DEFAULT_LIMITS | self.limits
        roomier = {name: limits[name] + extra for name, extra in _EXTRA_LIMITS.items()}
        features = [*self.features, *filter(self.adapter.has, [_VERTEX_STORES])]
        return StrictCalls(self.adapter.open(features, limits | roomier), self.program, limits)

    def play_case(self, case: schema.Case, saved: CaseRecord) -> Arrays:
        self.calls.watching = case.watched
        arrays = super().play_case(case, saved)
        if not case.watched:
            # Its dispatches left no marks, so all that they wrote would count as never written.
            saved.unwatched, saved.hazards, saved.never_written = True, [], {}
        return arrays

    def play(self, steps: list[schema.Step], saved: CaseRecord) -> Arrays:
        arrays = super().play(steps, saved)
        self._save_hazards()
        return arrays

    def read(self, step: schema.Read) -> None:
        super().read(step)
        copies = [call for call in step.calls if call.method == "copyBufferToBuffer"]
        if (
            copies
            and step.rows == 1
            and (count := self._count_unwritten(step, offset=copies[0].args[1]))
        ):
            never_written = self._case.never_written
            never_written[step.name] = never_written.get(step.name, 0) + count

    def _count_unwritten(self, step: schema.Read, offset: int) -> int:
        words = self.calls.memory.written(self.calls[step.source])
        words = words[offset // 4 : (offset + step.row + 3) // 4]
        if words.all():
            return 0
        values = np.repeat(words, 4)[: step.row].reshape(-1, np.dtype(step.dtype).itemsize)
        return int(np.count_nonzero(~values.any(axis=1)))

    def _expect_error(self, step: schema.ExpectError) -> None:
        self.calls.checking = False
        super()._expect_error(step)
        self.calls.checking = True

    def _recover(self, step: schema.Recover) -> None:
        self._save_hazards()
        super()._recover(step)

    def _save_hazards(self) -> None:
        """One for each kind of thing found on a line."""
        distinct: dict[tuple[str, ...], Hazard] = {}
        for hazard in [*self._case.hazards, *self.calls.hazards()]:
            distinct.setdefault(hazard.identity, hazard)
        self._case.hazards = list(distinct.values())
