"""Plays any program in wgpu. `page/player/player.js` is its twin for the browser."""

import logging
import math
from collections.abc import Iterable, Mapping

import numpy as np
import wgpu

from ...errors import SetupError
from ...evidence.arrays import Arrays, array_from
from ...evidence.record import CaseRecord, GpuError
from ...program import schema
from ...program.webgpu import DEFAULT_LIMITS
from ...redaction import without_paths
from .adapters import TIMESTAMPS, NativeAdapter, timestamp_period
from .calls import Calls, ShaderError
from .timer import Timer

_LONGEST_MESSAGE = 2000


class _Unraised(logging.Handler):
    """wgpu only logs a lost device, and errors that belong to no call."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []
        logging.getLogger("wgpu").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


_unraised = _Unraised()


class Player:
    def __init__(
        self,
        adapter: NativeAdapter,
        program: schema.Program,
        features: Iterable[str],
        limits: Mapping[str, int],
    ) -> None:
        self.adapter, self.program, self.limits = adapter, program, dict(limits)
        self.features = sorted(
            {*features, TIMESTAMPS} if adapter.has(TIMESTAMPS) else set(features)
        )
        self.calls = self.open_device()
        self.period_ns = timestamp_period(self.calls.device) if adapter.has(TIMESTAMPS) else None

    def open_device(self) -> Calls:
        device = self.adapter.open(self.features, self.limits)
        return Calls(device, self.program, DEFAULT_LIMITS | self.limits)

    def play_case(self, case: schema.Case, saved: CaseRecord) -> Arrays:
        self.calls.release(case.renews)
        arrays = {} if saved.unsupported else self.play(case.steps, saved)
        self.calls.release(case.release)
        return arrays

    def play(self, steps: list[schema.Step], saved: CaseRecord) -> Arrays:
        """An error ends the steps and is saved, along with what was read before it."""
        self._case, self._arrays, self._place = saved, Arrays(), ""
        self._pending: dict[str, bytearray] = {}
        _unraised.messages.clear()
        try:
            self._steps(steps)
        except SetupError:
            raise
        except Exception as error:  # wgpu-py also refuses with KeyError, ValueError and others
            saved.errors.append(self._as_saved(error))
        else:
            logged = _unraised.messages[:1]
            saved.errors += [
                GpuError("GPUError", without_paths(text)[:_LONGEST_MESSAGE]) for text in logged
            ]
        return self._arrays

    def read(self, step: schema.Read) -> None:
        self.calls.run(step.calls)
        staging, saved = (
            self.calls[schema.STAGING],
            self._pending.setdefault(step.name, bytearray()),
        )
        staging.map_sync("READ")
        padded = staging.read_mapped(copy=False)
        for start in range(0, step.rows * step.pitch, step.pitch):
            saved += padded[start : start + step.row]
        staging.unmap()
        self.calls.release([schema.STAGING])
        if len(saved) == math.prod(step.shape) * np.dtype(step.dtype).itemsize:
            array = array_from(memoryview(saved), step.dtype, step.shape)
            self._arrays[step.name] = array.take([2, 1, 0, 3], axis=-1) if step.bgra else array

    def _steps(self, steps: Iterable[schema.Step]) -> None:
        for step in steps:
            self._place = step.place or self._place
            match step:
                case schema.Calls(calls, drops):
                    self.calls.run(calls)
                    self.calls.drop(drops)
                case schema.Read():
                    self.read(step)
                case schema.Repeat(count, inner):
                    for _ in range(count):
                        self._steps(inner)
                case schema.ExpectError():
                    self._expect_error(step)
                case schema.Recover():
                    self._recover(step)
                case schema.Time():
                    self._time(step)
                case schema.Screenshot() | schema.Frames():
                    pass  # There is no page.

    def _expect_error(self, step: schema.ExpectError) -> None:
        self._case.events[step.name] = "none"
        try:
            self._steps(step.steps)
        except Exception as error:
            self._case.events[step.name] = _kind(error)
            _unraised.messages.clear()

    def _recover(self, step: schema.Recover) -> None:
        device, earlier = self.calls.device, list(_unraised.messages)
        device.destroy()
        self._case.events[step.name] = "none"
        try:
            device.create_buffer(size=4, usage="COPY_DST")
        except wgpu.GPUError:
            self._case.events[step.name] = "destroyed"
        self.calls = self.open_device()
        _unraised.messages[:] = earlier

    def _time(self, step: schema.Time) -> None:
        timer = Timer(self.calls, step, self.period_ns, self._steps)
        timed, arrays = timer.run(
            step.software_pace if self.adapter.identity.software else step.pace
        )
        self._place = step.place
        for variant, error in timer.refusals.items():
            saved = self._as_saved(error, f"the variant {variant!r} was refused: ")
            self._case.errors.append(saved)
            timed.refused[variant] = self._as_saved(error).message
            _unraised.messages.clear()
        self._case.timed[step.name] = timed
        self._arrays |= arrays

    def _as_saved(self, error: Exception, preface: str = "") -> GpuError:
        message = without_paths(preface + str(error).strip())[:_LONGEST_MESSAGE]
        return GpuError(_kind(error), message, getattr(error, "place", "") or self._place)


def _kind(error: Exception) -> str:
    """wgpu-py makes some of WebGPU's checks itself, in Python."""
    refused = isinstance(error, ShaderError | ValueError)
    return "GPUValidationError" if refused else type(error).__name__
