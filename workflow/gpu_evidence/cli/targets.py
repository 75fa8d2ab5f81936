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
    """Judge someone else's runs again, and add them to the evidence as targets.

    Parameters
    ----------
    path
        A downloaded record, or evidence as a folder or a zip, tar, tar.gz or tar.xz archive.
    evidence
        The evidence to add to.
    source
        The folder of experiments to judge with, in place of the bundled ones.
    target
        Take only this target. May be repeated.
    label
        A new label for the runs, which becomes part of the target's name.
    replace
        Replace runs that are already there.
    deadline
        Seconds for one reference or judge.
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
        The name of a folder under runs/.
    experiment
        Only this experiment's run; without a target, all of this experiment.
    evidence
        The evidence to take it from.
    """
    if target is None and experiment is None:
        raise SetupError("name a target, or an experiment with --experiment")
    print(*(f"Removed {unit}" for unit in remove_runs(evidence, target, experiment)), sep="\n")
    return 0
