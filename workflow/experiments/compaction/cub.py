"""Builds select.cu with nvcc and calls it."""

import ctypes
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import gpu_evidence.api as ge

_FIX = "It needs an NVIDIA GPU and the CUDA toolkit's nvcc on PATH; or leave `peers` out."


class Cub:
    """Holds `items` on CUDA's first device."""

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
