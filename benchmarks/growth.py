"""Time and memory of every command, on an input and on one ten times as large.

python benchmarks/growth.py [AXIS...]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from stopwatch import CLI, Cost, cost

from gpu_evidence.report.tables import markdown_table

RUN = (*CLI, "run", "--cores", "4", "--config", "source=.", "backends=wgpu", "adapter=software")
VERIFY = (*CLI, "verify", "evidence", "--source", ".")
PAGE = """<canvas width=256 height=256></canvas><script type=module>
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("canvas").getContext("webgpu");
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });
const module = device.createShaderModule({ code: `
  @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i % 2) * 0.2, f32(i / 2) * 0.2, 0, 1);
  }
  @fragment fn colour() -> @location(0) vec4f { return vec4f(1, 0.5, 0, 1); }` });
const fragment = { module, targets: [{ format }] };
const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment });
requestAnimationFrame(function frame() {
  const encoder = device.createCommandEncoder(), view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ colorAttachments });
  pass.setPipeline(pipeline);
  for (let draw = 0; draw < DRAWS; draw++) pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(frame);
});
</script>"""


def experiments(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e0")
    for number in range(1, count):
        shutil.copytree(home / "e0", home / f"e{number}")
    return {
        "run": cost(home, *RUN),
        "run, nothing to do": cost(home, *RUN),
        "verify": cost(home, *VERIFY),
        "verdicts": cost(home, *CLI, "verdicts"),
        "serve, until it listens": _until_first_line(home, *CLI, "serve", "--source", "."),
        "remove": cost(home, *CLI, "remove", "--experiment", "e0"),
    }


def targets(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e")
    cost(home, *RUN)
    (run,) = home.glob("evidence/runs/*/e")
    record, target = (run / "record.json").read_text(), run.parent.name
    lines = ["<!-- evidence: evidence -->"]
    for number in range(count):
        copy = shutil.copytree(run, home / ".theirs" / str(number))
        (copy / "record.json").write_text(record.replace('"label": ""', f'"label": "t{number}"'))
        lines.append(f"It is <!--= {target}-t{number}/e/horner_error :.1e -->0<!--/-->.")
    (home / "post.md").write_text("\n\n".join(lines))
    return {
        "import": cost(home, *CLI, "import", ".theirs", "--source", "."),
        "verify": cost(home, *VERIFY),
        "compare": cost(home, *CLI, "compare", "evidence", "evidence"),
        "verdicts": cost(home, *CLI, "verdicts"),
        "quotes": cost(home, *CLI, "quotes", "--write"),
        "remove": cost(home, *CLI, "remove", target),
    }


def pairs(home: Path, count: int) -> dict[str, Cost]:
    times = np.random.default_rng(1).lognormal(10, 0.1, (count, 2))
    np.savetxt(home / "t.csv", times, "%.0f", ",", header="a_ns,b_ns", comments="")
    return {"timings": cost(home, *CLI, "timings", "t.csv")}


def values(home: Path, count: int) -> dict[str, Cost]:
    cost(home, *CLI, "new", "e")
    file = home / "e/experiment.py"
    file.write_text(file.read_text().replace("1 << 14", str(count)))
    return {
        "check": cost(home, *CLI, "check", "e", "--adapter", "software"),
        "mutate": cost(home, *CLI, "mutate", "e", codes=(0, 1)),
        "run": cost(home, *RUN),
        "verify": cost(home, *VERIFY),
    }


def draws(home: Path, count: int) -> dict[str, Cost]:
    """In each frame of an existing page."""
    (home / "site").mkdir()
    (home / "site/index.html").write_text(PAGE.replace("DRAWS", str(count)))
    return {
        "new --page": cost(home, *CLI, "new", "e", "--page", "site/index.html"),
        "accept": cost(home, *CLI, "accept", "e", "--adapter", "software"),
        "check": cost(home, *CLI, "check", "e", "--adapter", "software"),
    }


def fixed(home: Path) -> dict[str, Cost]:
    return {
        "--help": cost(home, *CLI, "--help"),
        "new": cost(home, *CLI, "new", "e"),
        "doctor": cost(home, *CLI, "doctor"),
    }


def _until_first_line(home: Path, *command: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        seconds, memory = time.perf_counter() - start, psutil.Process(process.pid).memory_info()
        process.terminate()
    return Cost(seconds, memory.rss / 2**20)


AXES: dict[Callable[[Path, int], dict[str, Cost]], int] = {
    experiments: 4,
    targets: 20,
    pairs: 100_000,
    values: 409_600,
    draws: 500,
}


def main(*chosen: str) -> None:
    rows = [["grows tenfold from", "command", "seconds", "peak MB"]]
    for axis, size in AXES.items():
        if chosen and axis.__name__ not in chosen:
            continue
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            small, large = axis(Path(first), size), axis(Path(second), 10 * size)
        name = f"{size:,} {axis.__name__}"
        for command, a in small.items():
            b = large[command]
            memory = f"{a.peak_megabytes:.0f} to {b.peak_megabytes:.0f}"
            rows.append([name, command, f"{a.seconds:.2f} to {b.seconds:.2f}", memory])
            name = ""
    if not chosen or fixed.__name__ in chosen:
        with tempfile.TemporaryDirectory() as home:
            for command, a in fixed(Path(home)).items():
                rows.append(["nothing", command, f"{a.seconds:.2f}", f"{a.peak_megabytes:.0f}"])
    print(markdown_table(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
