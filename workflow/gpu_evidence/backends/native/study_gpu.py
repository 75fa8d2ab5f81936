"""The wgpu player, step by step, for a study that times our kernel beside a peer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ... import api as ge
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord
from ...program import schema
from ...program.access import Access, accesses
from ...program.compiler import Compiler
from ...program.leftovers import between_variants
from ...program.timings import compile_variant
from .adapters import TIMESTAMPS, NativeAdapter
from .player import Player


class StudyGpu:
    def __init__(
        self,
        root: Path,
        scale: ge.Scale,
        adapter: NativeAdapter,
        features: Sequence[str],
        limits: Mapping[str, int],
    ) -> None:
        if lacking := adapter.lacks([*features, TIMESTAMPS], limits):
            raise SetupError(f"{adapter.identity.name} lacks {', '.join(lacking)}")
        self._compiler = Compiler(root, scale)
        self._table = table = self._compiler.table
        # Any variant may later have to be put back as it was, and by then its buffers exist.
        table.always_copyable = True
        program = schema.Program(
            experiment="", scale=scale, cases=[], objects=table.objects, shaders=table.shaders
        )
        program.data = table.data  # type: ignore[assignment]  # It grows with every step.
        self._player = Player(adapter, program, features, limits)
        self._earlier: list[Access] = []
        self._variants: list[ge.Variant] = []
        self._restores: list[list[schema.Call]] = []

    def play(self, steps: Sequence[ge.Step]) -> Arrays:
        arrays = self._play(self._compiler.steps(steps))
        if written := [access for access in accesses(self._table, steps) if access.writes]:
            self._earlier += written
            self._restores = []
        return arrays

    def timed(self, variant: ge.Variant) -> ge.ClockedVariant:
        compiled = compile_variant(self._table, variant, [], marked=True)
        stopwatch = self._player.stopwatch(compiled, 2, batched=True)
        index, last_repeats = len(self._variants), 1
        self._variants.append(variant)

        def batch(repeats: int) -> float:
            nonlocal last_repeats
            self._save_state()
            last_repeats = repeats
            *_, start, end = stopwatch.sample(repeats)
            return (end - start) * (self._player.period_ns or 0)

        def outputs() -> Arrays:
            self._save_state()
            if self._restores[index]:
                self._play([schema.Calls(self._restores[index])])
                batch(last_repeats)
            return self.play(variant.reads)

        resets = bool(variant.reset)
        return ge.ClockedVariant(
            batch, outputs, items=variant.items, bytes=variant.bytes, resets=resets
        )

    def _save_state(self) -> None:
        """Once before a timing, so that no variant's output can be one that a rival left."""
        if len(self._restores) != len(self._variants):
            save, self._restores = between_variants(self._table, self._variants, self._earlier)
            self._play([schema.Calls(save)])

    def _play(self, steps: list[schema.Step]) -> Arrays:
        saved = CaseRecord("")
        arrays = self._player.play(steps, saved)
        if saved.errors:
            raise SetupError(str(saved.errors[0]))
        return arrays
