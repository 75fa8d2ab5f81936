"""Takes the samples of a walkthrough's comparisons, by the protocol of a plan's."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

import numpy as np
from msgspec.structs import replace
from playwright.sync_api import Browser, Error

from ... import api as ge
from ...api.page_comparisons import RESULT, PageComparison
from ...evidence.record import FAILURE_SCREENSHOT, GpuError, Timed, TimedVariant
from ...timing.protocol import Pace, comparison_paces, most_repeats
from ...timing.samples import FIRST_STAMP, probes_name
from ...timing.sampling import calibrate, take_samples
from .inputs import Stopped
from .probing import probe_call
from .stopwatch import stopwatch_settings, time_batch
from .tab import Tab, Visit, opened

_LONGEST_BATCH_NS = 150e6


class _Failed(Exception):
    """A variant's page failed, and its errors are in the visit."""


def add_comparisons(
    seen: Visit,
    browser: Browser,
    site: Mapping[str, bytes],
    walkthrough: ge.Walkthrough,
    name_file: Callable[[str], str],
    *,
    timed: bool = True,
    quick: bool = True,
) -> float | None:
    """Returns the period of the timestamps, if there were any. Without `timed`, each runs once."""
    open_tab = partial(opened, browser, site, stopwatch=stopwatch_settings())
    period_ns = None
    for index, step in enumerate(walkthrough.steps):
        if not isinstance(step, PageComparison) or seen.case.errors:
            continue
        before = [s for s in walkthrough.steps[:index] if not isinstance(s, PageComparison)]
        with ExitStack() as tabs:
            arms = _Arms(seen, step, walkthrough, before, name_file, tabs, open_tab)
            try:
                table = arms.measure(timed=timed, quick=quick)
            except _Failed:
                continue
        seen.captures[step.name] = table
        if table.shape[1] > FIRST_STAMP:
            period_ns = 1.0
    return period_ns


@dataclasses.dataclass
class _Arms:
    """A tab for each variant. The A/A control is the first one's, at other loads."""

    seen: Visit
    step: PageComparison
    walkthrough: ge.Walkthrough
    before: Sequence[ge.PageStep]
    name_file: Callable[[str], str]
    stack: ExitStack
    open_tab: Callable[..., AbstractContextManager[Tab]]

    def __post_init__(self) -> None:
        self._names = list(self.step.variants)
        self.count = len(self._names)
        self.legal: Sequence[int] = range(self.count)
        self._tabs: dict[int, Tab] = {}
        self._spans = [0] * self.count
        self._passes, self._repeats = 0, 1

    def measure(self, *, timed: bool, quick: bool) -> ge.Array:
        pace = Pace(list(self.legal))
        self._load(self.legal, first=True)
        if timed:
            pace = self._pace(short=quick and all(a.software for a in self.seen.adapters))
            for arm in self.legal:
                self.sample(arm, 1)
            self._repeats = calibrate(self, pace, 1, most_repeats(self._passes), on_cpu=False)
        table, warmups = take_samples(self, pace, self._repeats)
        self._unload()
        if timed and table.shape[1] > FIRST_STAMP and self._call(0):
            self._probe()
        variants = [
            TimedVariant(name, spans=max(spans, 1))
            for name, spans in zip(self._names, self._spans, strict=True)
        ]
        self.seen.case.timed[self.step.name] = Timed(
            variants, margin=float(self.step.margin), warmups=warmups, blocks=pace.blocks
        )
        return table

    def sample(self, arm: int, repeats: int) -> list[int]:
        return self._batch(arm % self.count, repeats)

    def move(self) -> None:
        """A new load makes new buffers, textures and pipelines. Its first batch does not count."""
        arms = list(self._tabs)
        self._unload()
        self._load(random.sample(arms, len(arms)), first=False)
        for arm in self._tabs:
            self._batch(arm, self._repeats)

    def before_last(self, variant: int) -> None:
        """Nothing is shared between tabs, so nothing has to be put back."""

    def after_last(self, variant: int) -> None:
        if not self._call(variant):
            return
        steps = self._reads(variant)
        with self._using(variant) as tab:
            tab.walker.captures.clear()
            for index, step in enumerate(steps):
                tab.walker.take(step, steps[index + 1 :])
        # A call that returns nothing has shown nothing.
        if tab.walker.captures.get(RESULT, np.empty(0)).tobytes() == b"null":
            del tab.walker.captures[RESULT]
        self._keep_captures(variant)

    def _probe(self) -> None:
        """On loads of their own, since a probe changes what the page computes."""
        rows = []
        for arm in self.legal:
            self._open(arm, probe=True)
            with self._using(arm) as tab:
                self._take_steps_before(arm)
                call, first_call = self._call(arm), partial(self._first_call, arm)
                assert call
                rows += probe_call(tab, arm, call, first_call, self._repeats)
            self._tabs.clear()
            self.stack.close()
        if rows:
            self.seen.captures[probes_name(self.step.name)] = np.array(rows, np.uint64)

    def _pace(self, *, short: bool) -> Pace:
        step = self.step
        full, brief = comparison_paces(self.count, step.rounds, step.margin, step.name)
        pace = brief if short else full
        # The first block is taken on the load that the batch was sized on.
        return replace(pace, cap_ns=min(pace.cap_ns, _LONGEST_BATCH_NS), moves=pace.moves[1:])

    def _batch(self, arm: int, repeats: int) -> list[int]:
        with self._using(arm) as tab:
            batch = time_batch(tab, self._call(arm), repeats)
        self._passes = max(self._passes, -(-batch.passes // repeats))
        if repeats == self._repeats:
            self._spans[arm] = max(self._spans[arm], batch.spans)
        return batch.row

    def _load(self, arms: Sequence[int], *, first: bool) -> None:
        """All are opened before any is waited for, so that they start side by side."""
        for arm in arms:
            self._open(arm)
        for arm in arms:
            with self._using(arm) as tab:
                self._take_steps_before(arm)
                if self._call(arm):
                    self._first_call(arm)
                tab.walker.finish()
            if first and not self._call(arm):
                self._keep_captures(arm)

    def _open(self, arm: int, **options: object) -> None:
        entry = self.walkthrough.entry_of(self.step, self._names[arm])
        whole = [*self.before, *self._reads(arm)]
        variant = dataclasses.replace(self.walkthrough, entry=entry, steps=whole)
        self._tabs[arm] = self.stack.enter_context(self.open_tab(variant, **options))

    def _take_steps_before(self, arm: int) -> None:
        for index, step in enumerate(self.before):
            self._tabs[arm].walker.take(step, [*self.before[index + 1 :], *self._reads(arm)])

    def _first_call(self, arm: int) -> None:
        """This waits until the page has defined what is called."""
        step = ge.CaptureCall(RESULT, f"void await ({self._call(arm)}\n)")
        self._tabs[arm].walker.take(step, self._reads(arm))

    def _unload(self) -> None:
        for arm in self._tabs:
            with self._using(arm) as tab:
                tab.walker.finish()
            self.seen.adapters.extend(tab.observer.adapters)
        self._tabs.clear()
        self.stack.close()

    def _keep_captures(self, variant: int) -> None:
        walker, case = self._tabs[variant].walker, self.seen.case
        prefix = f"{self.step.name}/{self._names[variant]}/"
        self.seen.captures.update({prefix + name: a for name, a in walker.captures.items()})
        case.read_from_gpu += [prefix + name for name in walker.read_from_gpu]
        case.infinities += [prefix + name for name in walker.infinities]
        case.opaque += [prefix + name for name in walker.opaque]

    @contextmanager
    def _using(self, arm: int) -> Iterator[Tab]:
        tab = self._tabs[arm]
        try:
            yield tab
        except (Stopped, Error) as stop:
            file, line = self.step.origin
            tab.note_failure(stop, f"{self.name_file(file)}:{line}")
            failed, case = tab.seen(), self.seen.case
            where = f"in {self._names[arm]}"
            case.errors += [
                GpuError(e.kind, f"{where}: {e.message}", e.place) for e in failed.case.errors
            ]
            case.console = failed.case.console
            if FAILURE_SCREENSHOT in failed.captures:
                self.seen.captures[FAILURE_SCREENSHOT] = failed.captures[FAILURE_SCREENSHOT]
            raise _Failed from None

    def _call(self, arm: int) -> str | None:
        return self.step.call_of(self._names[arm])

    def _reads(self, arm: int) -> list[ge.PageStep]:
        call = self._call(arm)
        return [ge.CaptureCall(RESULT, call), *self.step.reads] if call else []
