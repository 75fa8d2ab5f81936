import os
import random
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ..backends.table import BACKENDS
from ..errors import SetupError, unknown
from ..experiment.build import build
from ..experiment.loader import load_experiment
from ..experiment.reference import compute_reference
from ..mutation.campaign import Campaign
from ..mutation.mutants import Mutant, find_mutants
from ..mutation.trials import Fate, Outcome
from ..pipeline.check import experiment_at
from ..pipeline.settings import read_settings
from ..report.verdicts import printable

_MOST_JOBS = 8
_MOST_NAMES = 3


def mutate(
    path: Path,
    /,
    *,
    file: tuple[str, ...] = (),
    sample: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    adapter: str = "software",
    verbose: bool = False,
) -> int:
    """Plant one-token bugs in an experiment's shaders, and list those that its checks miss.

    Parameters
    ----------
    path
        The experiment's folder.
    file
        Mutate only the file of this name. May be repeated.
    sample
        Try only this many of the changed shaders (mutants), chosen at random.
    seed
        The seed for that random choice.
    jobs
        How many mutants are tried at once. By default one for each core, up to 8.
    adapter
        The WebGPU adapter to use: hardware, software, or part of its name. A mutant may loop for
        ever, which can freeze a real GPU.
    verbose
        List every mutant, with what became of it.
    """
    if (sample is not None and sample < 1) or (jobs is not None and jobs < 1):
        raise SetupError("--sample and --jobs must be at least 1")
    folder, settings = experiment_at(path), read_settings({"adapter": adapter})
    backends = [name for name, backend in BACKENDS.items() if backend.in_checks]
    with Campaign(backends, jobs or min(os.cpu_count() or 1, _MOST_JOBS)) as campaign:
        experiment = load_experiment(folder)
        built = build(experiment, compute_reference(experiment, settings.scale))
        if not built.program:
            raise SetupError(f"{folder.name} has no plan, and so no shaders of its own to mutate")
        original = campaign.original(built, settings)
        mutants = _in_files(find_mutants(original.program), file)
        reached = [mutant for mutant in mutants if mutant.cases]
        if not reached:
            raise SetupError(f"no case of {folder.name} runs code that can be mutated")
        chosen = random.Random(seed).sample(reached, min(sample or len(reached), len(reached)))
        console = Console(stderr=True)
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            tried = campaign.outcomes(original, chosen)
            found = {each.mutant: each for each in bar.track(tried, len(chosen), description="")}

    outcomes = [found[mutant] for mutant in reached if mutant in found]
    lines = [_diff(outcome) for outcome in outcomes if verbose or outcome.fate is Fate.MISSED]
    of_all = f"{len(chosen)} of {len(reached)}" if len(chosen) < len(reached) else len(chosen)
    lines += [f"{folder.name}: {of_all} mutants were tried.", *_totals(outcomes)]
    if idle := len(mutants) - len(reached):
        lines.append(f"{idle} more lie in code that no case runs, controls apart.")
    if unsteady := original.unsteady:
        lines.append(f"These differ from run to run, and were not compared: {_few(unsteady)}.")
    print(printable("\n".join(lines)))
    return 1 if any(outcome.fate is Fate.MISSED for outcome in outcomes) else 0


def _in_files(mutants: list[Mutant], names: tuple[str, ...]) -> list[Mutant]:
    files = [Path(mutant.place.rpartition(":")[0]).name for mutant in mutants]
    wanted = [Path(name).name for name in names]
    if strange := [name for name in wanted if name not in files]:
        raise SetupError(unknown("shader file", strange[0], dict.fromkeys(files)))
    return [m for m, file in zip(mutants, files, strict=True) if not wanted or file in wanted]


def _diff(outcome: Outcome) -> str:
    mutant = outcome.mutant
    why = f" ({_few(outcome.why)})" if outcome.why else ""
    heading = f"{mutant.place}:{mutant.column + 1}: {outcome.fate.value}{why}"
    return f"{heading}\n- {mutant.line}\n+ {mutant.mutated_line}\n"


def _totals(outcomes: list[Outcome]) -> list[str]:
    counts = Counter(outcome.fate for outcome in outcomes)
    lines = [f"{counts[fate]:6}  {fate.value}" for fate in Fate if counts[fate]]
    caught, changed = counts[Fate.CAUGHT], counts[Fate.CAUGHT] + counts[Fate.MISSED]
    if changed:
        share = f"{1000 * caught // changed / 10:g}%"
        lines.append(f"Of the {changed} that changed an output, {caught} were caught ({share}).")
    return lines


def _few(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
