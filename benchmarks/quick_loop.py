"""From an edit to its verdict, on the template, against a bare wgpu-py script.

    python benchmarks/quick_loop.py [ROUNDS]

Every turn edits the shader in a way that no driver has cached. CPU seconds include the workers.
"""

import compileall
import itertools
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from stopwatch import CLI

import gpu_evidence.api as ge
from gpu_evidence.paths import LIBRARY

BARE = """
import numpy as np
import wgpu

device = wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()
module = device.create_shader_module(code=open("polynomial.wgsl").read())
x = np.arange(1 << 14) / (1 << 14)
expected = sum(x**power for power in range(8))
for entry in ("powers", "horner"):
    stage = {"module": module, "entry_point": entry, "constants": {"degree": 7}}
    pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
    buffers = [
        device.create_buffer_with_data(data=x.astype(np.float32), usage="STORAGE"),
        device.create_buffer(size=4 * x.size, usage="STORAGE|COPY_SRC"),
    ]
    entries = [{"binding": n, "resource": {"buffer": b}} for n, b in enumerate(buffers)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    encoder = device.create_command_encoder()
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups(x.size // 64)
    work.end()
    device.queue.submit([encoder.finish()])
    y = np.frombuffer(device.queue.read_buffer(buffers[1]), np.float32)
    assert np.allclose(y, expected, rtol=14 * 2.0**-23, atol=0)
"""
BACKENDS = {"wgpu and strict": (), "wgpu alone": ("wgpu",)}

_unseen_bounds = itertools.count(time.time_ns() // 1000 % 2**31 + 8)


def template(parent: Path, name: str) -> Path:
    subprocess.run([*CLI, "new", name], cwd=parent, check=True, stdout=subprocess.DEVNULL)
    return parent / name


def edit(folder: Path) -> None:
    """Gives each loop a second bound, which it never reaches."""
    shader = folder / "polynomial.wgsl"
    bound = f"k < degree && id.x < {next(_unseen_bounds)}u;"
    shader.write_text(re.sub(r"k < degree[^;]*;", bound, shader.read_text()))


def fresh_process(folder: Path, *command: str) -> None:
    edit(folder)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def check_again(folder: Path, backends: tuple[str, ...]) -> None:
    edit(folder)
    if not (summary := ge.check(folder, backend=backends)):
        raise SystemExit(repr(summary))


@contextmanager
def watching(folder: Path, options: list[str]) -> Iterator[Callable[[], None]]:
    command = [*CLI, "check", str(folder), "--watch", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:

        def await_verdict() -> None:
            assert watcher.stdout
            lines = itertools.takewhile(lambda line: "Watching" not in line, watcher.stdout)
            if "pass" not in (said := "".join(lines)) or "FAIL" in said:
                raise SystemExit(f"no pass under --watch:\n{said}")

        def edit_and_wait() -> None:
            edit(folder)
            await_verdict()

        try:
            await_verdict()
            yield edit_and_wait
        finally:
            watcher.terminate()


def cpu_seconds() -> float:
    """Of this process and of all below it, whether they have ended or not."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return float(sum(sum(process.cpu_times()[:4]) for process in processes))


def timed(turn: Callable[[], None]) -> tuple[float, float]:
    cpu, start = cpu_seconds(), time.perf_counter()
    turn()
    return time.perf_counter() - start, cpu_seconds() - cpu


def compare(parent: Path, backends: tuple[str, ...], rounds: int) -> None:
    folder, watched = template(parent, "checked"), template(parent, "watched")
    options = [f"--backend={name}" for name in backends]
    with watching(watched, options) as edit_and_wait:
        turns: dict[str, Callable[[], None]] = {
            "bare wgpu-py script": partial(fresh_process, folder, sys.executable, "-c", BARE),
            "check, from cold": partial(fresh_process, folder, *CLI, "check", ".", *options),
            "check --watch, after an edit": edit_and_wait,
            "ge.check, after an edit": partial(check_again, folder, backends),
        }
        # The first round fills the file cache and starts the workers of `ge.check`.
        _, *taken = [[timed(turn) for turn in turns.values()] for _ in range(1 + rounds)]
    medians = [
        [median(each) for each in zip(*column, strict=True)] for column in zip(*taken, strict=True)
    ]
    bare, bare_cpu = medians[0]
    print(f"  {'':30}{'seconds':>8}{'ratio':>7}{'CPU s':>8}{'ratio':>7}")
    for name, (wall, cpu) in zip(turns, medians, strict=True):
        print(f"  {name:30}{wall:8.3f}{wall / bare:7.2f}{cpu:8.2f}{cpu / bare_cpu:7.2f}")


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 15
    # As pip does on installing, and has done for wgpu and NumPy.
    compileall.compile_dir(LIBRARY, quiet=1)
    for title, backends in BACKENDS.items():
        print(f"{title}, medians of {rounds}", flush=True)
        with tempfile.TemporaryDirectory() as parent:
            compare(Path(parent), backends, rounds)


if __name__ == "__main__":
    main()
