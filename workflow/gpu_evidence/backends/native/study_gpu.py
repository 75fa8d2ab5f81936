"""The wgpu player, step by step, for a study that times our kernel beside a peer."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ... import api as ge
from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord
from ...program import schema
from ...program.access import Access, accesses
from ...program.carried import carried_by
from ...program.compiler import Compiler
from ...program.reads import read_step
from ...program.timings import compare_step, make_fair
from ...timing.protocol import Pace
from ..studies import PlannedVariant
from .adapters import TIMESTAMPS, NativeAdapter
from .player import Player
from .timer import Timer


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
        self._timer: Timer | None = None

    def play(self, steps: Sequence[ge.Step]) -> Arrays:
        saved = CaseRecord("")
        arrays = self._player.play(self._compiler.steps(steps), saved)
        if saved.errors:
            raise SetupError(str(saved.errors[0]))
        if written := [access for access in accesses(self._table, steps) if access.writes]:
            self._earlier += written
            self._forget_timer()
        return arrays

    def timed(self, variant: ge.Variant) -> ge.ClockedVariant:
        index, last_repeats = len(self._variants), 1
        self._variants.append(variant)
        self._forget_timer()
        alone = self._step([variant])

        def batch(repeats: int) -> float:
            nonlocal last_repeats
            last_repeats = repeats
            *_, start, end = self._current_timer().sample(index, repeats)
            return (end - start) * self._period_ns

        def outputs() -> Arrays:
            self._current_timer().before_last(index)
            batch(last_repeats)
            return self.play(variant.reads)

        def probe(arm: int, repeats: int, pace: Pace) -> list[list[int]]:
            """In ns, and numbered as the comparison numbers this variant."""
            rows = self._current_timer().probe(index, repeats, pace)
            return [
                [2 * arm + side % 2, *cpu, 0, max(round((end - start) * self._period_ns), 0)]
                for side, *cpu, start, end in rows
            ]

        return PlannedVariant(
            batch,
            outputs,
            items=variant.items,
            bytes=variant.bytes,
            unit=variant.unit,
            resets=bool(variant.reset),
            move=self._move,
            most_repeats=alone.most_repeats,
            carried=" or ".join(carried_by(self._table, variant).values()),
            probe=probe,
        )

    @property
    def _period_ns(self) -> float:
        return self._player.period_ns or 0

    def _move(self) -> None:
        timer = self._current_timer()
        timer.move()
        # Steps that were played since the timer was made may hold on to the buffers too.
        self._player.calls.release(self._table.made_from(timer.moved) - timer.moved)

    def _current_timer(self) -> Timer:
        """One for all variants so far, so that none can pass on what another left."""
        if self._timer is None:
            step = self._step(self._variants)
            make_fair(
                self._table, step, self._variants, self._earlier, for_verdicts=True, twin=False
            )
            self._timer = Timer(self._player.calls, step, self._period_ns, lambda reads: None)
        return self._timer

    def _forget_timer(self) -> None:
        if self._timer:
            self._timer.close()
        self._timer = None

    def _step(self, variants: list[ge.Variant]) -> schema.Time:
        compare = ge.Compare("study", {str(index): each for index, each in enumerate(variants)})
        with self._table.blame(compare):
            reader = partial(read_step, self._table, repeats=())
            return compare_step(self._table, compare, "", "full", reader)
