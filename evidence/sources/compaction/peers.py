"""Both kernels beside CUB's `DeviceSelect::If`, which keeps the order, and CUDA's copy."""

import ctypes
import shutil
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import median_us, speedup
from . import scene
from .checks import EXACT, audit_checks
from .plan import timed_compaction
from .reference import tally_in_order, tally_of
from .rig import Rig

_SIZE_LIMITS = ("maxBufferSize", "maxStorageBufferBindingSize")

_FIX = "It needs an NVIDIA GPU and the CUDA toolkit's nvcc on PATH; or leave `peers` out."


class Cub:
    """Builds select.cu with nvcc and calls it. It holds `items` on CUDA's first device."""

    def __init__(self, items: ge.Array) -> None:
        self._library = _build()
        self._library.describe.restype = ctypes.c_char_p
        self._length = len(items)
        name = ctypes.create_string_buffer(256)
        self._call("device_name", name)
        self._call("upload", items.ctypes, len(items))
        self.device = name.value.decode()
        number = self._library.cub_version()
        self.version = f"{number // 100_000}.{number // 100 % 1000}.{number % 100}"

    def time_select(self, threshold: int, repeats: int) -> float:
        """In ns."""
        return self._time("time_select", threshold, repeats)

    def time_copy(self, words: int, repeats: int) -> float:
        """In ns."""
        return self._time("time_copy", words, repeats)

    def selected(self, threshold: int) -> ge.Array:
        self._call("poison")
        self.time_select(threshold, 1)
        output, count = self._download()
        return output[:count]

    def copied(self, words: int) -> ge.Array:
        self._call("poison")
        self.time_copy(words, 1)
        return self._download()[0][:words]

    def _download(self) -> tuple[ge.Array, int]:
        output, count = np.empty(self._length, np.uint32), ctypes.c_uint()
        self._call("download", output.ctypes, ctypes.byref(count))
        return output, count.value

    def _time(self, function: str, argument: int, repeats: int) -> float:
        milliseconds = ctypes.c_float()
        self._call(function, argument, repeats, ctypes.byref(milliseconds))
        return 1e6 * milliseconds.value

    def _call(self, function: str, *arguments: object) -> None:
        if error := self._library[function](*arguments):
            raise ge.SetupError(f"CUB cannot run: {self._library.describe(error).decode()}. {_FIX}")


def _build() -> ctypes.CDLL:
    if not shutil.which("nvcc"):
        raise ge.SetupError(f"CUB cannot be built without nvcc. {_FIX}")
    with TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("select.cu"), Path(folder, "select.so")
        options = ["-O3", "-std=c++17", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        built = subprocess.run(
            ["nvcc", *options, source, "-o", library], capture_output=True, text=True, check=False
        )
        if built.returncode:
            raise ge.SetupError(f"nvcc could not build CUB:\n{built.stderr}\n{_FIX}")
        return ctypes.CDLL(str(library))


def measure(reference: ge.Reference, bench: ge.Bench) -> None:
    job = scene.HEADLINE[reference.scale]
    cub = Cub(ge.RandomWords(scene.SEED, job.length).values())
    bench.version("cub", cub.version)
    bench.version("cuda_device", cub.device)
    rig = Rig(job.length)
    gpu = bench.gpu(limits=dict.fromkeys(_SIZE_LIMITS, rig.output.size))
    audits = gpu.play(
        [rig.fill(), *rig.audited(job.ordered, "ordered"), *rig.audited(job, "compact")]
    )
    for name in ("ordered", "compact"):
        bench.save("select", name, audits[name])
    size = 8 * job.copied_words
    variants = {
        "ordered": gpu.timed(timed_compaction(rig, job, rig.compact(job.ordered))),
        "compact": gpu.timed(timed_compaction(rig, job, rig.compact(job))),
        "cub": ge.ClockedVariant(
            partial(cub.time_select, job.threshold),
            lambda: {"tally": tally_in_order(cub.selected(job.threshold))},
            items=job.length,
            bytes=size,
        ),
        "cuda_copy": ge.ClockedVariant(
            partial(cub.time_copy, job.copied_words),
            lambda: {"tally": tally_of(cub.copied(job.copied_words))},
            bytes=size,
        ),
    }
    bench.compare("select", "time", variants)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    job, case = scene.HEADLINE[reference.scale], run["select"]
    yield from ge.under("ordered", audit_checks(reference, job.ordered, case["ordered"]))
    yield from ge.under("compact", audit_checks(reference, job, case["compact"]))
    expected = {
        "compact": np.array([reference[job.name][0], 0, 0]),
        "ordered": np.array([reference[job.name][0], 0, 0]),
        "cub": reference[job.ordered.name],
        "cuda_copy": reference[scene.copy_job(job).name],
    }
    for name, tally in expected.items():
        found = case[f"time/{name}/tally"]
        yield ge.equal(f"{name}/after_timing", found, tally, EXACT)
    cuda_device = run.record.versions["cuda_device"]
    yield ge.equal("same_gpu", cuda_device, run.record.adapter.name, "both ran on one model")
    time = case.comparison("time")
    over_cub = speedup(time, "ordered", over="cub")
    yield ge.Figure("ordered_over_cub", over_cub, "keeping the order: speed over CUB's")
    share = speedup(time, "ordered", over="cuda_copy")
    yield ge.Figure("ordered_share_of_cuda_copy", share, "in order: speed over CUDA's copy")
    lead = speedup(time, "compact", over="cub")
    yield ge.Figure("compaction_over_cub", lead, "in any order: speed over CUB's")
    share = speedup(time, "compact", over="cuda_copy")
    yield ge.Figure("compaction_share_of_cuda_copy", share, "in any order: speed over CUDA's copy")
    yield ge.Figure("median_us", median_us(time))
    if over_cub:
        yield ge.Answer(
            f"Run in wgpu on {job.length:,} words, the ordered kernel is {over_cub:.2f} times as"
            " fast as CUB's DeviceSelect::If, which also keeps the items' order. A browser"
            " compiles the kernel differently, and need not reach that speed.",
            rests_on=[time],
        )


study = ge.Study(measure=measure, judge=judge)
