"""Runs the steps of any plan in wgpu."""

import logging
import math
from collections.abc import Iterable, Mapping

import msgspec
import numpy as np
import wgpu

from ...errors import SetupError, without_paths
from ...evidence.arrays import Arrays, array_from
from ...evidence.record import CaseRecord, GpuError, Timed
from ...program.objects import Json
from ...timing.protocol import Pace
from ...timing.sampling import take_samples
from .adapters import TIMESTAMPS, NativeAdapter, timestamp_period
from .encoding import prepare_write, submit
from .resources import Resources, ShaderError
from .stopwatch import Stopwatch

_LONGEST_MESSAGE = 2000


class _Unraised(logging.Handler):
    """wgpu only logs a lost device, and errors that belong to no call."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []
        logging.getLogger("wgpu").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


class Player:
    def __init__(
        self,
        adapter: NativeAdapter,
        features: Iterable[str],
        limits: Mapping[str, int],
        descriptors: dict[str, Json],
        data: bytes | bytearray,
    ) -> None:
        self.adapter, self.limits = adapter, dict(limits)
        self.features = sorted({*features, *[TIMESTAMPS] * adapter.has(TIMESTAMPS)})
        self._unraised = _Unraised()
        self._descriptors, self._data = descriptors, data
        self.resources = self._open()
        self.period_ns = (
            timestamp_period(self.resources.device) if adapter.has(TIMESTAMPS) else None
        )

    def play(self, steps: list[Json], case: CaseRecord) -> Arrays:
        """An error ends the case and is saved in it, along with what was read before."""
        self._case, self._arrays, self._place = case, Arrays(), ""
        self._pending: dict[str, bytearray] = {}
        try:
            self._steps(steps)
        except SetupError:
            raise
        except Exception as error:  # wgpu-py also refuses with KeyError, ValueError and others
            place = getattr(error, "place", "") or self._place
            case.errors.append(
                GpuError(_kind(error), without_paths(str(error).strip())[:_LONGEST_MESSAGE], place)
            )
        else:
            logged = self._unraised.messages[:1]
            case.errors += [GpuError("GPUError", text[:_LONGEST_MESSAGE]) for text in logged]
        self._unraised.messages.clear()
        return self._arrays

    def stopwatch(self, variant: Json, stamps: int, span: bool) -> Stopwatch:
        return Stopwatch(self.resources, variant, stamps if self.period_ns else 0, span)

    def _open(self) -> Resources:
        device = self.adapter.open(self.features, self.limits)
        return Resources(device, self._descriptors, self._data)

    def _steps(self, steps: list[Json]) -> None:
        for step in steps:
            self._place = step.get("place", self._place)
            getattr(self, f"_{step['type']}")(step)

    def _write(self, step: Json) -> None:
        prepare_write(self.resources, step)()

    def _submit(self, step: Json) -> None:
        submit(self.resources, step["commands"])

    def _repeat(self, step: Json) -> None:
        for _ in range(step["count"]):
            self._steps(step["steps"])

    def _read(self, step: Json) -> None:
        source, device = self.resources[step["source"]], self.resources.device
        size, pitch = step["rows"] * step["pitch"], step["pitch"]
        staging = device.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        encoder = device.create_command_encoder()
        if isinstance(source, wgpu.GPUBuffer):
            encoder.copy_buffer_to_buffer(source, step["offset"], staging, 0, size)
        else:
            target = {"buffer": staging, "bytes_per_row": pitch}
            encoder.copy_texture_to_buffer({"texture": source}, target, source.size)
        device.queue.submit([encoder.finish()])
        staging.map_sync("READ")
        padded, saved = (
            staging.read_mapped(copy=False),
            self._pending.setdefault(step["name"], bytearray()),
        )
        for start in range(0, size, pitch):
            saved += padded[start : start + step["row"]]
        staging.unmap()
        staging.destroy()
        if len(saved) == math.prod(step["shape"]) * np.dtype(step["dtype"]).itemsize:
            self._arrays[step["name"]] = array_from(memoryview(saved), step["dtype"], step["shape"])

    def _expect_error(self, step: Json) -> None:
        self._case.events[step["name"]] = "none"
        try:
            self._steps(step["steps"])
        except Exception as error:
            self._case.events[step["name"]] = _kind(error)
            self._unraised.messages.clear()

    def _recover(self, step: Json) -> None:
        device, earlier = self.resources.device, list(self._unraised.messages)
        device.destroy()
        self._case.events[step["name"]] = "none"
        try:
            device.create_buffer(size=4, usage="COPY_DST")
        except wgpu.GPUError:
            self._case.events[step["name"]] = "destroyed"
        self.resources = self._open()
        self._unraised.messages[:] = earlier

    def _time(self, step: Json) -> None:
        timed, variants = msgspec.convert(step["timed"], Timed), step["variants"]
        self._case.timed[step["name"]] = timed
        self._arrays[step["name"]] = take_samples(
            timed,
            [self.stopwatch(v, step["stamps"], span=bool(timed.margin)).sample for v in variants],
            msgspec.convert(
                step["software_pace" if self.adapter.identity.software else "pace"], Pace
            ),
            self.period_ns or 1,
            lambda variant: self._steps(variants[variant]["reads"]),
        )

    def _screenshot(self, step: Json) -> None:
        """There is no page."""

    _frames = _screenshot


def _kind(error: Exception) -> str:
    """wgpu-py makes some of WebGPU's checks itself, in Python."""
    refused = isinstance(error, ShaderError | ValueError)
    return "GPUValidationError" if refused else type(error).__name__
