import os
from pathlib import Path

import numpy as np

from .. import api as ge
from ..api.baselines import baseline_folder, read_baseline, write_baseline
from ..api.page_checks import MATCHES_BASELINE, captured_pictures
from ..backends.table import RECORDER
from ..errors import SetupError, unknown
from ..evidence.stored import open_evidence
from ..evidence.summary import Summary
from ..experiment.folder import ExperimentFolder
from ..experiment.loader import load_experiment
from ..judge.saved import read_run
from ..pipeline.check import build_untimed, experiment_at, play_and_judge
from ..pipeline.settings import DEADLINE, Settings, read_settings
from ..report.verdicts import printable
from .options import EVIDENCE


def accept(
    name: Path,
    /,
    *,
    source: Path = Path(),
    target: tuple[str, ...] = (),
    evidence: Path = EVIDENCE,
    adapter: str = "auto",
    scale: ge.Scale = "quick",
    deadline: float = DEADLINE,
) -> int:
    """Keep the pictures that a page draws now as its baseline, which later runs have to match.

    Parameters
    ----------
    name
        The experiment, or the path of its folder.
    source
        The folder of experiments that holds it.
    target
        Take the pictures of a stored run, such as chrome-nvidia-h100, in place of visiting the
        page. May be repeated.
    evidence
        The evidence folder that holds those runs.
    adapter
        The WebGPU adapter to use: hardware, software, or part of its name.
    scale
        The size to run the experiment at: quick for any machine, full for a real GPU.
    deadline
        Seconds after which a browser that has not finished is stopped.
    """
    folder = experiment_at(source / name)
    if not folder.walkthrough_module:
        raise SetupError(f"{folder.name} has no walkthrough, and only a page has a baseline")
    settings = read_settings({"adapter": adapter, "scale": scale, "deadline": deadline})
    runs = _stored(folder, evidence, target) if target else _visited(folder, settings)
    # Every run is tried, though one is refused.
    accepted = [_take(folder, *run) for run in runs]
    return 0 if all(accepted) else 1


def _visited(folder: ExperimentFolder, settings: Settings) -> list[tuple[ge.Run, Summary]]:
    built, base = build_untimed(load_experiment(folder), settings.scale)
    return play_and_judge(built, base, settings, [RECORDER])


def _stored(
    folder: ExperimentFolder, evidence: Path, targets: tuple[str, ...]
) -> list[tuple[ge.Run, Summary]]:
    own = (s for s in open_evidence(evidence) if s.is_run and s.experiment == folder.name)
    stored = {item.target: item for item in own if item.record.made_by.is_browser}
    for target in targets:
        if target not in stored:
            raise SetupError(unknown("browser's target", target, stored))
        if stored[target].summary.verdict == "outdated":
            raise SetupError(f"the run on {target} is outdated, so it shows an older page")
    return [(read_run(stored[target].folder), stored[target].summary) for target in targets]


def _take(folder: ExperimentFolder, run: ge.Run, summary: Summary) -> bool:
    """Only the old baseline may speak against it: a wrong picture would guard nothing."""
    pictures, title = captured_pictures(run), f"{folder.name} on {run.record.target}"
    failed = [c for c in summary.checks if not (c.passed or c.name.endswith(MATCHES_BASELINE))]
    if not failed and not pictures:
        raise SetupError(f"{folder.name} captures no picture: add a CaptureCanvas to its steps")
    if failed:
        lines = (f"  FAIL {check.name}: {check.detail}" for check in failed)
        print(printable("\n".join([f"{title}: not accepted", *lines])))
        return False
    destination = baseline_folder(folder.path, run.record)
    before = read_baseline(destination)
    write_baseline(destination, pictures)
    print(printable(f"{title}: accepted into {os.path.relpath(destination)}"))
    for name in sorted(before | pictures):
        if name not in before or name not in pictures:
            state = "new" if name in pictures else "removed"
        else:
            state = "unchanged" if np.array_equal(before[name], pictures[name]) else "changed"
        print(printable(f"  {name}: {state}"))
    return True
