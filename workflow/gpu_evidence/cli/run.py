import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

from ..paths import PROFILES, PROJECT
from ..planning.sheet import MESSAGES

_PROFILE_OPTIONS = ("--profile", "--workflow-profile")


def run(*snakemake_arguments: str) -> int:
    """Run the workflow in this folder. All arguments go to Snakemake."""
    arguments = list(snakemake_arguments)
    # A bundled profile can be named from any folder: `--profile slurm`.
    for index, (option, name) in enumerate(pairwise(snakemake_arguments)):
        if option in _PROFILE_OPTIONS and not Path(name).exists() and (PROFILES / name).is_dir():
            arguments[index + 1] = str(PROFILES / name)
    snakefile = ["--snakefile", str(PROJECT / "Snakefile")]
    profile = ["--workflow-profile", str(PROFILES / "default")]
    start = time.time()
    code = subprocess.call(
        [sys.executable, "-P", "-m", "snakemake", *snakefile, *profile, *arguments]
    )
    # Snakemake has one code for a failed check and for an error.
    return 0 if code == 0 else 1 if _published_since(start) else 2


def _published_since(start: float) -> bool:
    words = MESSAGES / "publish"
    return words.exists() and words.stat().st_mtime >= start and words.read_bytes()[:5] != b"ERROR"
