"""Time and memory of each command at ten times the experiments, targets, samples or array size."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from stopwatch import CLI, WORKFLOW, Cost, cost

from gpu_evidence.report.tables import markdown_table

RUN = (*WORKFLOW, "--config", "source=.", "backends=wgpu", "adapter=software")
VERIFY = (*CLI, "verify", "evidence", "--source", ".")


def experiments(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e0")
    for number in range(1, count):
        shutil.copytree(home / "e0", home / f"e{number}")
    return {
        "run": cost(home, *RUN),
        "nothing to do": cost(home, *RUN),
        "verify": cost(home, *VERIFY),
    }


def targets(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e")
    cost(home, *RUN)
    (run,) = home.glob("evidence/runs/*/e")
    record = (run / "record.json").read_text()
    for number in range(count):
        copy = shutil.copytree(run, home / ".theirs" / str(number))
        (copy / "record.json").write_text(record.replace('"label": ""', f'"label": "t{number}"'))
    return {
        "import": cost(home, *CLI, "import", ".theirs", "--source", "."),
        "verify": cost(home, *VERIFY),
        "compare": cost(home, *CLI, "compare", "evidence", "evidence"),
    }


def samples(home: Path, count: int) -> dict[str, Cost]:
    times = np.random.default_rng(1).lognormal(10, 0.1, (count, 2))
    np.savetxt(home / "t.csv", times, "%.0f", ",", header="a_ns,b_ns", comments="")
    return {"timings": cost(home, *CLI, "timings", "t.csv")}


def array_size(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e")
    file = home / "e/experiment.py"
    file.write_text(file.read_text().replace("1 << 14", str(count)))
    return {"run": cost(home, *RUN), "verify": cost(home, *VERIFY)}


def main() -> None:
    axes: dict[Callable[[Path, int], dict[str, Cost]], int] = {
        experiments: 4,
        targets: 20,
        samples: 100_000,
        array_size: 409_600,
    }
    rows = [["grows tenfold", "command", "seconds", "peak MB"]]
    for axis, size in axes.items():
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            small, large = axis(Path(first), size), axis(Path(second), 10 * size)
        for command, a in small.items():
            b, name = large[command], f"{axis.__name__.replace('_', ' ')}, from {size:,}"
            seconds = f"{a.seconds:.2f} to {b.seconds:.2f}"
            rows.append(
                [name, command, seconds, f"{a.peak_megabytes:.0f} to {b.peak_megabytes:.0f}"]
            )
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
