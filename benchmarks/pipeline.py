"""The workflow's own cost, on the bundled experiments and the software adapters.

    python benchmarks/pipeline.py [--against CHECKOUT] [--rounds N]

Another checkout, with a `.venv` of its own, takes turns with this one.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import psutil
from stopwatch import ROOT, cost, side_by_side

from gpu_evidence.backends.table import BACKENDS
from gpu_evidence.report.tables import markdown_table

EDITED = "skinning"


class Checkout:
    """Runs on copies of its experiments and evidence, as in a fresh clone."""

    def __init__(self, root: Path, python: Path, home: Path) -> None:
        self._root, self._home, self._edits = root, home, count()
        # A fresh machine has no compiled shaders either.
        variables = f"PYTHONPATH={root / 'workflow'}", f"MESA_SHADER_CACHE_DIR={home / 'shaders'}"
        self._python = ("env", *variables, python, "-m")
        self._snakemake = (*self._python, "snakemake", "--cores", "4")
        self.busy: list[float] = []
        self.measuring: list[float] = []

    def everything(self) -> float:
        shutil.rmtree(self._home, ignore_errors=True)
        shutil.copytree(self._root / "workflow/experiments", self._home / "source")
        shutil.copytree(self._root / "evidence", self._home / "evidence")
        (self._home / "empty").mkdir()
        (self._home / "empty/Snakefile").touch()
        psutil.cpu_percent()
        seconds = self.run()
        self.busy.append(psutil.cpu_percent())
        return seconds

    def run(self) -> float:
        settings = ("--config", "source=source", "adapter=software")
        return cost(self._home, *self._snakemake, "-s", self._root / "Snakefile", *settings).seconds

    def empty(self) -> float:
        return cost(self._home / "empty", *self._snakemake).seconds

    def edited(self) -> float:
        """Less the time from the finished reference to the last finished measurement."""
        with next((self._home / "source" / EDITED).glob("*.wgsl")).open("a") as shader:
            print(f"// edit {next(self._edits)}", file=shader)
        start = time.time()
        seconds = self.run()
        if self._finished("reference") < start:
            raise SystemExit("the edit was not noticed")
        self.measuring.append(self._finished(*BACKENDS) - self._finished("reference"))
        return seconds - self.measuring[-1]

    def verify(self) -> float:
        return cost(self._root, *self._python, "gpu_evidence", "verify", "evidence").seconds

    def _finished(self, *stages: str) -> float:
        builds = f".gpu-evidence/*/{EDITED}/*"
        sums = (f for stage in stages for f in self._home.glob(f"{builds}/{stage}*/SHA256SUMS"))
        return max(file.stat().st_mtime for file in sums)


def main(home: Path, against: Path | None, rounds: int) -> None:
    ours = Checkout(ROOT, Path(sys.executable), home / "ours")
    checkouts = [ours]
    if against:
        checkouts.append(Checkout(against, against / ".venv/bin/python", home / "theirs"))

    def in_turn(rounds: int, case: Callable[[Checkout], float]) -> list[float]:
        return side_by_side(rounds, *(partial(case, checkout) for checkout in checkouts))

    def show(case: str, seconds: list[float], note: str) -> None:
        other = [f"{seconds[1]:.2f}", f"{seconds[0] / seconds[1]:.2f}"] if against else []
        rows.append([case, f"{seconds[0]:.2f}", *other, note])
        print(*rows[-1], sep="; ", file=sys.stderr)

    rows = [["case", "seconds", *(["the other", "ratio"] if against else []), ""]]
    everything = in_turn(rounds, Checkout.everything)
    busy = " and ".join(f"{median(checkout.busy):.0f}%" for checkout in checkouts)
    show("everything, from nothing", everything, f"cores {busy} busy")
    bare, *idle = side_by_side(9, ours.empty, *(checkout.run for checkout in checkouts))
    show("nothing to do", idle, f"{idle[0] / bare:.2f} times an empty Snakefile's {bare:.2f} s")
    verify = in_turn(3, Checkout.verify)
    show("verify", verify, f"{verify[0] / everything[0]:.3f} of everything")
    print(markdown_table(rows))
    bare, edit = side_by_side(5, ours.empty, ours.edited)
    print(
        f"One shader edited: {edit:.2f} s besides {median(ours.measuring):.1f} s of measuring, "
        f"which is {edit / bare:.2f} times the empty Snakefile."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=lambda path: Path(path).resolve())
    parser.add_argument("--rounds", type=int, default=1, help="of the whole run")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), **vars(parser.parse_args()))
