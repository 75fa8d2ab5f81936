from pathlib import Path

from ..errors import SetupError
from ..evidence.importing import import_runs, remove_runs
from ..experiment.folder import find_experiments
from ..paths import BUNDLED_EXPERIMENTS
from ..pipeline.settings import DEADLINE, read_settings
from ..report.verdicts import printable, verdict_table
from .options import EVIDENCE


def import_(
    path: Path,
    /,
    *,
    evidence: Path = EVIDENCE,
    source: Path | None = None,
    target: tuple[str, ...] = (),
    label: str | None = None,
    replace: bool = False,
    deadline: float = DEADLINE,
) -> int:
    """Add runs from another machine or browser to the evidence, after judging them again here.

    Parameters
    ----------
    path
        A record downloaded from a live page, or evidence as a folder or a zip, tar, tar.gz or
        tar.xz archive.
    evidence
        The evidence to add to.
    source
        The folder of experiments to judge with, in place of the bundled ones.
    target
        Take only the runs of this target, such as chrome-nvidia-h100. May be repeated.
    label
        A new label for the runs, which becomes part of the target's name.
    replace
        Replace runs that are already there.
    deadline
        Seconds after which a reference or a judge is stopped.
    """
    read_settings({"label": label, "deadline": deadline})
    found = find_experiments(source or BUNDLED_EXPERIMENTS)
    added, notes = import_runs(
        path, evidence, found, targets=target, label=label, replace=replace, deadline=deadline
    )
    print(verdict_table(added) if added else "All of these runs are there already.\n", end="")
    for note in notes:
        print(printable(note))
    return int(any(summary.verdict == "fail" for summary in added.values()))


def remove(
    target: str | None = None, /, *, experiment: str | None = None, evidence: Path = EVIDENCE
) -> int:
    """Take a target's runs, or a whole experiment, out of the evidence.

    Parameters
    ----------
    target
        A backend on an adapter, named as its folder under runs/ is, such as chrome-swiftshader.
    experiment
        Remove only this experiment's run. Without a target, remove the whole experiment.
    evidence
        The evidence folder.
    """
    if target is None and experiment is None:
        raise SetupError("name a target, or an experiment with --experiment")
    print(*(f"Removed {unit}" for unit in remove_runs(evidence, target, experiment)), sep="\n")
    return 0
