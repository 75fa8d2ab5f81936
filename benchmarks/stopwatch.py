"""Times whole commands from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
CLI = (sys.executable, "-m", "gpu_evidence")


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float
    """Of the largest single process."""


def cost(cwd: Path, *command: object, codes: tuple[int, ...] = (0,)) -> Cost:
    """`codes` are the exit codes of a run that worked."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    process = subprocess.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        raise SystemExit(f"failed in {cwd}: {' '.join(words)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def side_by_side(rounds: int, *contestants: Callable[[], float]) -> list[float]:
    """Medians of runs taken in turn, so that a drifting machine treats all alike."""
    taken = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return [median(column) for column in zip(*taken, strict=True)]
