import os
from pathlib import Path

from ..evidence.hashes import damage
from ..evidence.layout import read_index
from ..experiment.folder import find_experiments
from ..paths import BUNDLED_EXPERIMENTS
from ..pipeline.settings import DEADLINE, read_settings
from ..report.verdicts import printable


def verify(
    directory: Path,
    /,
    *,
    source: Path | None = None,
    hashes_only: bool = False,
    deadline: float = DEADLINE,
) -> int:
    """Check every hash, and judge every stored run again. Needs no GPU and no browser.

    Parameters
    ----------
    directory
        The evidence folder.
    source
        The folder of experiments to judge with, in place of the bundled ones.
    hashes_only
        Check the hashes, and do not judge again.
    deadline
        Seconds after which a judge is stopped.
    """
    found = {} if hashes_only else find_experiments(source or BUNDLED_EXPERIMENTS)
    seconds, sums = read_settings({"deadline": deadline}).deadline, read_index(directory)
    if damaged := damage(directory, sums):
        print(printable("\n".join(f"FAIL {name}: {state}" for name, state in damaged.items())))
        return 1
    if hashes_only:
        print(f"{len(sums)} hashes hold.")
        return 0
    # Experiments are judged side by side, a core each. NumPy reads this when it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..evidence.verification import judge_again

    outcome = judge_again(directory, sums, found, seconds)
    for note in outcome.notes:
        print(printable(note))
    for problem in outcome.problems:
        print(f"FAIL {printable(problem)}")
    if outcome.problems:
        return 1
    if outcome.outdated:
        print(printable(f"Outdated, so neither pass nor fail: {', '.join(outcome.outdated)}"))
    if outcome.unjudged:
        print(printable(f"hashes hold, not judged again: {', '.join(outcome.unjudged)}"))
        print(
            "Name the experiments that made them with --source, or ask for --hashes-only. "
            "If those have been edited since, run them again."
        )
        return 2
    print(f"{len(sums)} hashes hold; {outcome.judged} summaries judged again, and all pass.")
    return 0
