"""The wgpu player, step by step, for a study that times our kernel beside a peer."""

from collections.abc import Mapping, Sequence
from itertools import count

from ... import api as ge
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord
from ...experiment.folder import ExperimentFolder
from ...program.compiler import Compiler
from .adapters import TIMESTAMPS, NativeAdapter
from .player import Player


class Session:
    def __init__(
        self,
        folder: ExperimentFolder,
        scale: ge.Scale,
        adapter: NativeAdapter,
        features: Sequence[str],
        limits: Mapping[str, int],
    ) -> None:
        if lacking := adapter.lacks([*features, TIMESTAMPS], limits):
            raise SetupError(f"{adapter.identity.name} lacks {', '.join(lacking)}")
        self._compiler, self._scopes = Compiler(folder, scale), map(str, count())
        table = self._compiler.table
        self._player = Player(adapter, features, limits, table.descriptors, table.data)

    def play(self, steps: Sequence[ge.Step]) -> Arrays:
        case = CaseRecord("")
        arrays = self._player.play(self._compiler.steps(next(self._scopes), steps), case)
        for error in case.errors:
            raise SetupError(f"{error.place}: {error.kind}: {error.message}")
        return arrays

    def timed(self, variant: ge.Variant) -> ge.ClockedVariant:
        compiled = self._compiler.variant(variant, f"{next(self._scopes)}/", marked=True)
        stopwatch = self._player.stopwatch(compiled, 2, span=True)

        def batch(repeats: int) -> float:
            *_, start, end = stopwatch.sample(repeats)
            return (end - start) * (self._player.period_ns or 0)

        return ge.ClockedVariant(
            batch,
            lambda: self.play(variant.reads),
            items=variant.items,
            bytes=variant.bytes,
            resets=bool(variant.reset),
        )
