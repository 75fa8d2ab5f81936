"""What people call the targets: a GPU, and a way to run on it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..evidence.record import Record, slug
from ..evidence.stored import Stored
from .formatting import listed

# As in "(NVIDIA, Vulkan (NVIDIA NVIDIA H100 (0x00002330)), NVIDIA)", which a browser reports.
_RENDERER = re.compile(r"\([^,]*, (?:Vulkan[ \d.]*\(|ANGLE Metal Renderer: )?(.+?)(?: \(0x|, )")
_REPEATED_VENDOR = re.compile(r"^(\S+) \1\b")


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    runs: list[Stored]

    @property
    def by_target(self) -> list[list[Stored]]:
        targets: dict[str, list[Stored]] = {}
        for run in self.runs:
            targets.setdefault(run.target, []).append(run)
        return list(targets.values())


def devices(runs: Iterable[Stored]) -> list[Device]:
    """Real GPUs first."""
    found: dict[tuple[str, str], list[Stored]] = {}
    for run in sorted(runs, key=_order):
        found.setdefault((device_name(run.record), _kind(run.record)), []).append(run)
    return [Device(name, kind, runs) for (name, kind), runs in found.items()]


def is_on_a_gpu(run: Stored) -> bool:
    return _kind(run.record) == "GPU"


def device_name(record: Record) -> str:
    adapter = record.adapter
    if adapter.software:
        name = re.sub(r"\(.*\)", "", adapter.name).strip()
        return "SwiftShader" if name.lower().startswith("swiftshader") else name or "unknown"
    if renderer := _RENDERER.match(adapter.details.get("model", "")):
        return _REPEATED_VENDOR.sub(r"\1", renderer[1])
    return adapter.name or "unknown"


def way_name(record: Record) -> str:
    """What tells a target from the others on its device."""
    is_implied = slug(record.label) in slug(device_name(record))
    extras = [
        "" if is_implied else f"“{record.label}”",
        "coarse clock" if record.clock == "coarse" else "",
        "full scale" if record.scale == "full" else "",
    ]
    extra = ", ".join(filter(None, extras))
    return f"{record.made_by.title} ({extra})" if extra else record.made_by.title


def target_name(item: Stored) -> str:
    if item.is_run:
        return f"{way_name(item.record)} on {device_name(item.record)}"
    return "the full-scale CPU reference" if item.summary.scale == "full" else "the CPU reference"


def who(some: Collection[Stored], among: Collection[Stored]) -> str:
    """A device's name stands for all of its runs `among` those."""
    names = [target_name(item) for item in some if not item.is_run][:1]
    for device in devices(item for item in among if item.is_run):
        runs = [run for run in device.runs if run in some]
        if len(runs) == len(device.runs):
            names.append(device.name)
        elif runs:
            names.append(f"{listed([way_name(run.record) for run in runs])} on {device.name}")
    return "; ".join(names)


def ways(items: Collection[Stored]) -> str:
    """As `who`, with every run named."""
    names = [target_name(item) for item in items if not item.is_run]
    for device in devices(item for item in items if item.is_run):
        names.append(f"{listed([way_name(run.record) for run in device.runs])} on {device.name}")
    return "; ".join(names)


def _kind(record: Record) -> str:
    if record.adapter.software:
        return "software adapter"
    return "processor" if record.made_by.study and not record.made_by.needs_gpu else "GPU"


def _order(run: Stored) -> tuple[object, ...]:
    record = run.record
    kind = ("GPU", "software adapter", "processor").index(_kind(record))
    return kind, device_name(record), record.scale == "full", run.target
