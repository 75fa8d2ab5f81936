"""The workflow's own cost, on the bundled experiments and the software adapters."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import mean

import psutil
from stopwatch import CLI, ROOT, SNAKEMAKE, WORKFLOW, cost, side_by_side

from gpu_evidence.backends.table import BACKENDS
from gpu_evidence.evidence.documents import read_json
from gpu_evidence.pipeline.builds import MANIFEST, Manifest
from gpu_evidence.report.tables import markdown_table

EDITED = "skinning"


def main(home: Path) -> None:
    shutil.copytree(ROOT / "workflow/experiments", home / "source")
    shutil.copytree(ROOT / "evidence", home / "evidence")
    (home / "empty").mkdir()
    (home / "empty/Snakefile").touch()
    run = (*WORKFLOW, "--config", "source=source", "adapter=software")
    edits, measuring = count(), []

    def empty() -> float:
        return cost(home / "empty", *SNAKEMAKE).seconds

    def edited() -> float:
        with next((home / "source" / EDITED).glob("*.wgsl")).open("a") as shader:
            print(f"// edit {next(edits)}", file=shader)
        start = time.time()
        seconds = cost(home, *run).seconds
        measuring.append(_measuring_seconds(home, start))
        return seconds - measuring[-1]

    with ThreadPoolExecutor() as pool:
        whole_run = pool.submit(cost, home, *run)
        busy = mean(_loads_outside_timings(home, whole_run.done))
    everything = whole_run.result().seconds
    bare, idle = side_by_side(9, empty, lambda: cost(home, *run).seconds)
    bare_again, edit = side_by_side(5, empty, edited)
    (verify,) = side_by_side(3, lambda: cost(ROOT, *CLI, "verify", "evidence").seconds)
    rows = [
        ["case", "seconds", "ratio"],
        ["everything, from nothing", f"{everything:.0f}", f"cores {busy:.0f}% busy untimed"],
        ["an empty Snakefile", f"{bare:.2f}", ""],
        ["nothing to do", f"{idle:.2f}", f"{idle / bare:.2f} times empty"],
        [
            f"one shader edited, less {sorted(measuring)[2]:.1f} s of measuring",
            f"{edit:.2f}",
            f"{edit / bare_again:.2f} times empty",
        ],
        ["verify", f"{verify:.1f}", f"{verify / everything:.3f} of everything"],
    ]
    print(markdown_table(rows))


def _loads_outside_timings(home: Path, done: Callable[[], bool]) -> Iterator[float]:
    def is_timing(process: psutil.Process) -> bool:
        """A measuring job has a child only while it holds the machine."""
        with suppress(psutil.Error):
            if "measure" in (words := process.cmdline()) and process.children():
                output, reference = (home / word for word in words[-2:])
                backend = BACKENDS[output.name.rpartition("-")[0]]
                timed = read_json(reference / MANIFEST, Manifest).takes_times
                return bool(backend.study) or (backend.takes_times and timed)
        return False

    while not done():
        load = psutil.cpu_percent(0.25)
        if not any(map(is_timing, psutil.Process().children(recursive=True))):
            yield load


def _measuring_seconds(home: Path, since: float) -> float:
    """From the finished reference to the last finished measurement."""

    def finished(*stages: str) -> float:
        sums = (f for s in stages for f in home.glob(f".gpu-evidence/*/{EDITED}/*/{s}*/SHA256SUMS"))
        return max(file.stat().st_mtime for file in sums)

    if finished("reference") < since:
        raise SystemExit("the edit was not noticed")
    return finished(*BACKENDS) - finished("reference")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
