"""Reads the references and runs of an evidence folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import SetupError
from .documents import read_json
from .hashes import damage
from .layout import experiment_of, read_index, units_of
from .record import Record
from .summary import Summary


@dataclass(frozen=True)
class Stored:
    """A reference or a run."""

    root: Path
    unit: str

    @property
    def folder(self) -> Path:
        return self.root / self.unit

    @property
    def experiment(self) -> str:
        return experiment_of(self.unit)

    @property
    def is_run(self) -> bool:
        return self.unit.startswith("runs/")

    @property
    def target(self) -> str:
        return target_of(self.unit)

    @cached_property
    def summary(self) -> Summary:
        return read_json(self.folder / "summary.json", Summary)

    @cached_property
    def record(self) -> Record:
        return read_json(self.folder / "record.json", Record)


def target_of(unit: str) -> str:
    """A reference counts as the target `reference` or `reference-full`."""
    kind, owner, *rest = unit.split("/")
    return owner if kind == "runs" else "-".join(["reference", *rest])


def stored_in(root: Path, names: Iterable[str]) -> list[Stored]:
    """References first."""
    return [Stored(root, unit) for unit in units_of(names, ("reference/", "runs/"))]


def without_current_run(stored: Iterable[Stored]) -> list[str]:
    """The experiments about which the evidence says nothing today.

    A study beside outdated runs of the plan does not stand in for them.
    """
    runs: dict[str, list[Stored]] = {}
    for item in stored:
        runs.setdefault(item.experiment, []).extend([item] if item.is_run else [])
    lacking = []
    for experiment, items in sorted(runs.items()):
        of_the_plan = [item for item in items if not item.record.made_by.study]
        if all(item.summary.verdict in ("outdated", "skipped") for item in of_the_plan or items):
            lacking.append(experiment)
    return lacking


def open_evidence(root: Path) -> list[Stored]:
    """Refuses a folder that does not match its hashes."""
    sums = read_index(root)
    if damaged := damage(root, sums):
        name, state = next(iter(damaged.items()))
        raise SetupError(f"{root / name} is {state}; `gpu-evidence verify` lists all the damage")
    return stored_in(root, sums)
