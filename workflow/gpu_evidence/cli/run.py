import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

from ..paths import PROFILES, PROJECT
from ..planning.sheet import MESSAGES


def run(*snakemake_arguments: str) -> int:
    """Run the workflow in this folder. All arguments go to Snakemake."""
    arguments = [part for word in snakemake_arguments for part in _split_profile(word)]
    for index, (option, name) in enumerate(pairwise(list(arguments))):
        if option == "--profile" and _is_bundled_only(name):
            arguments[index + 1] = str(PROFILES / name)
    snakefile = ["--snakefile", str(PROJECT / "Snakefile")]
    profile = ["--workflow-profile", str(PROFILES / "default")]
    start = time.time()
    code = subprocess.call(
        [sys.executable, "-P", "-m", "snakemake", *snakefile, *profile, *arguments]
    )
    # Snakemake has one code for a failed check and for an error.
    return 0 if code == 0 else 1 if _published_since(start) else 2


def _split_profile(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--profile=") else [word]


def _is_bundled_only(name: str) -> bool:
    """`--profile slurm` works from any folder, unless the user has a profile of that name."""
    own = (Path(name), Path.home() / ".config/snakemake" / name)
    return (PROFILES / name).is_dir() and not any(path.exists() for path in own)


def _published_since(start: float) -> bool:
    words = MESSAGES / "publish"
    return words.exists() and words.stat().st_mtime >= start and words.read_bytes()[:5] != b"ERROR"
