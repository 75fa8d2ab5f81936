from pathlib import Path

from ..evidence import verification
from ..experiment.folder import find_experiments
from ..paths import BUNDLED_EXPERIMENTS
from ..report.verdicts import printable


def verify(directory: Path, /, *, source: Path | None = None, hashes_only: bool = False) -> int:
    """Check every hash, and judge every saved record again. Needs no GPU and no browser.

    Parameters
    ----------
    directory
        The evidence folder.
    source
        The folder of experiments to judge with, in place of the bundled ones.
    hashes_only
        Do not judge again.
    """
    found = None if hashes_only else find_experiments(source or BUNDLED_EXPERIMENTS)
    outcome = verification.verify(directory, found)
    for problem in outcome.problems:
        print(f"FAIL {printable(problem)}")
    if outcome.problems:
        return 1
    if outcome.outdated:
        print(printable(f"Outdated, so neither pass nor fail: {', '.join(outcome.outdated)}"))
    if outcome.unjudged:
        print(printable(f"hashes hold, not judged again: {', '.join(outcome.unjudged)}"))
        print("Name the experiments that made them with --source, or ask for --hashes-only.")
        return 2
    judged = "" if hashes_only else f"; {outcome.judged} summaries judged again, and all pass"
    print(f"{outcome.files} hashes hold{judged}.")
    return 0
