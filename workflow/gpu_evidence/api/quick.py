"""Verdicts and readbacks from Python, for tests and notebooks. Nothing is written to disk.

The GPU is driven by a separate process, which stays warm for the next call and is replaced if a
driver hangs or aborts.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from msgspec import field, structs

from ..errors import SetupError
from ..evidence.record import Scale
from ..evidence.summary import Summary
from .experiment import Experiment
from .plan import Case, Plan, Step

DEADLINE = 60


class PlayError(Exception):
    """WebGPU refused a step, the adapter lacks what a case needs, or strict found a hazard."""


class CheckSummary(Summary, kw_only=True):
    """What `check` returns. It is true only for a pass, and prints as the command does.

    It has the fields of `summary.json`, such as `checks` and `figures`, merged over the backends. A
    failure that the first backend does not have is named after its target.
    """

    targets: dict[str, Summary] = field(default_factory=dict)
    """Each backend's own summary by its target's name, and the reference's."""

    @classmethod
    def of(cls, targets: dict[str, Summary]) -> Self:
        (_, reference), (_, first), *others = targets.items()
        merged = cls(**structs.asdict(first), targets=targets)
        for target, summary in [("reference", reference), *others]:
            merged._take_from(target, summary, first)
        if any(summary.verdict == "fail" for summary in targets.values()):
            merged.verdict = "fail"
        return merged

    def _take_from(self, target: str, other: Summary, first: Summary) -> None:
        known = first.failures()
        self.checks = self.checks + [
            structs.replace(check, name=f"{target}: {check.name}")
            for check in other.checks
            if not check.passed and check.name not in known
        ]
        self.controls = self.controls + [
            structs.replace(control, name=f"{target}: {control.name}")
            for control in other.controls
            if not control.caught and f"control {control.name}" not in known
        ]
        self.remarks = list(dict.fromkeys(self.remarks + other.remarks))
        if target != "reference":
            # What only one backend finds.
            for name, value in structs.asdict(other).items():
                if not getattr(self, name):
                    setattr(self, name, value)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        from ..report.verdicts import check_report

        return check_report(self.targets)


def check(
    experiment: str | os.PathLike[str] | Experiment,
    *,
    case: str | Sequence[str] = (),
    backend: str | Sequence[str] = (),
    adapter: str = "auto",
    scale: Scale = "quick",
    deadline: float = DEADLINE,
) -> CheckSummary:
    """Judges an experiment, or the one in a folder as its files are now: `assert ge.check(...)`.

    The keywords are the options of `gpu-evidence check`. Nothing is timed or written to disk.

    A failed check is a verdict, and raises nothing. `SetupError` is raised for a mistake in the
    reference or the plan, and for a driver that hangs past `deadline` seconds or aborts.
    """
    from ..pipeline.check import check_experiment
    from ..pipeline.settings import read_settings

    if not isinstance(experiment, str | os.PathLike | Experiment):
        kind = type(experiment).__name__
        raise SetupError(f"`check` takes a folder or an Experiment, not {kind}: see `play`")
    backends = backend if isinstance(backend, str) else list(backend)
    given = {"backends": backends or None, "adapter": adapter, "scale": scale}
    settings = read_settings(given | {"deadline": deadline})
    source = experiment if isinstance(experiment, Experiment) else Path(experiment).expanduser()
    return check_experiment(source, _listed(case), settings, settings.backends if backend else ())


def play(
    work: Plan | Case | Sequence[Step],
    *,
    backend: str = "",
    adapter: str = "auto",
    features: Sequence[str] = (),
    limits: Mapping[str, int] | None = None,
    deadline: float = DEADLINE,
) -> dict[str, Any]:
    """Plays steps, by default in wgpu, and returns their readbacks and events by name.

    For a `Plan` it returns one such dict for each case that ran. Every call starts with fresh
    resources. `features` and `limits` are for bare steps, as in a `Case`. Each timed variant runs
    once. It raises `PlayError`, and `SetupError` as `check` does.
    """
    from ..pipeline.play import play_plan
    from ..pipeline.settings import read_settings

    settings = read_settings(
        {"backends": backend or None, "adapter": adapter, "deadline": deadline}
    )
    if backend and len(settings.backends) > 1:
        raise SetupError("`play` uses one backend at a time")
    if (features or limits) and isinstance(work, Plan | Case):
        raise SetupError("give `features` and `limits` to the Case that needs them")
    chosen = settings.backends[0] if backend else ""
    if isinstance(work, Plan):
        return play_plan(work, settings, chosen)
    if not isinstance(work, Case | list | tuple):
        raise SetupError(
            f"`play` takes a Plan, a Case or a list of steps, not {type(work).__name__}"
        )
    if not isinstance(work, Case):
        work = Case("steps", work, features=features, limits=limits or {})
    return play_plan(Plan([work]), settings, chosen).get(work.name, {})


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
