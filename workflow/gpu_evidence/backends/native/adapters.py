"""Chooses a wgpu adapter, and opens a device that behaves like a browser's."""

import ctypes
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...evidence.record import Adapter
from ...program.webgpu import DEFAULT_ALIGNMENTS, DEFAULT_LIMITS
from ..adapter_choice import no_such_adapter, suits
from ..machine import swiftshader_driver
from .c_types import parse_only_named_types

TIMESTAMPS = "timestamp-query"

_PREFERENCE = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")
_NATIVE_FEATURES = {"subgroups": "subgroup"}


@dataclass(frozen=True)
class NativeAdapter:
    handle: Any

    @property
    def identity(self) -> Adapter:
        info = self.handle.info
        details = {key: str(info[key]) for key in ("vendor", "adapter_type", "backend_type")}
        name = info["device"].replace("SwiftShader Device", "SwiftShader")
        return Adapter(name, info["adapter_type"] == "CPU", details)

    @property
    def driver(self) -> str:
        return str(self.handle.info["description"])

    def has(self, feature: str) -> bool:
        return _NATIVE_FEATURES.get(feature, feature) in self.handle.features

    def lacks(self, features: Iterable[str], limits: Mapping[str, int]) -> list[str]:
        offered = self.nearest_limits(limits)
        return [f"feature {name}" for name in features if not self.has(name)] + [
            f"{name} {limits[name]} (has {offered[name]})"
            for name in limits
            if offered[name] != limits[name]
        ]

    def nearest_limits(self, limits: Mapping[str, int]) -> dict[str, int]:
        """An alignment is the better the smaller it is."""
        nearest = {}
        for name, wanted in limits.items():
            worse = max if name in DEFAULT_ALIGNMENTS else min
            nearest[name] = worse(wanted, self.handle.limits[_native_limit(name)])
        return nearest

    def open(self, features: Iterable[str], limits: Mapping[str, int]) -> Any:
        """wgpu grants the adapter's maximum for every limit not named, so all are named."""
        nearest = self.nearest_limits({**DEFAULT_LIMITS, **DEFAULT_ALIGNMENTS, **limits})
        granted = {_native_limit(name): value for name, value in nearest.items()}
        native = [_NATIVE_FEATURES.get(name, name) for name in features]
        return self.handle.request_device_sync(required_features=native, required_limits=granted)


def choose_adapter(wanted: str, browser: Path | None) -> NativeAdapter:
    adapters = list_adapters(browser)
    for adapter in adapters:
        if suits(wanted, adapter.identity):
            return adapter
    raise no_such_adapter(wanted, "wgpu", [adapter.identity for adapter in adapters])


@cache
def list_adapters(browser: Path | None) -> list[NativeAdapter]:
    """Best first. OpenGL is never among them."""
    environment = dict(os.environ)
    if sys.platform == "linux" and (swiftshader := swiftshader_driver(browser)):
        _offer_driver(swiftshader)
    import wgpu.backends.wgpu_native.extras

    parse_only_named_types(wgpu.backends.wgpu_native.ffi)
    wgpu.backends.wgpu_native.extras.set_instance_extras(backends=["Primary"])
    adapters = [NativeAdapter(handle) for handle in wgpu.gpu.enumerate_adapters_sync()]
    # A browser started later must not inherit the extra driver.
    os.environ.clear()
    os.environ.update(environment)
    return sorted(adapters, key=_rank)


def timestamp_period(device: Any) -> float:
    """Nanoseconds per tick. wgpu-py hands out ticks and has no public call for their length."""
    from wgpu.backends.wgpu_native import lib

    return float(lib.wgpuQueueGetTimestampPeriod(device.queue._internal))


def _rank(adapter: NativeAdapter) -> tuple[int, bool]:
    info = adapter.handle.info
    return _PREFERENCE.index(info["adapter_type"]), "SwiftShader" in info["device"]


def _offer_driver(manifest: Path) -> None:
    # The loader ignores added drivers when either of the first two variables is set.
    names = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
    variable = next(filter(os.environ.get, names), "VK_ADD_DRIVER_FILES")
    os.environ[variable] = ":".join(filter(None, (os.environ.get(variable), str(manifest))))
    try:
        ctypes.CDLL("libvulkan.so.1")
    except OSError:
        # Once Chromium's loader is in the process, wgpu's own request for that name finds it.
        ctypes.CDLL(str(manifest.with_name("libvulkan.so.1")))


def _native_limit(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "-", name).lower()
