"""What the setting `adapter` allows."""

from ..errors import SetupError
from ..evidence.record import Adapter, slug

KINDS = ("auto", "hardware", "software")


def suits(wanted: str, adapter: Adapter) -> bool:
    if wanted in KINDS:
        return wanted == "auto" or adapter.software == (wanted == "software")
    return bool(slug(wanted)) and slug(wanted) in slug(adapter.name)


def no_such_adapter(wanted: str, backend: str, found: list[Adapter]) -> SetupError:
    names = ", ".join(f"{a.name} [software]" if a.software else a.name for a in found) or "none"
    fix = (
        "Install the GPU's driver (Vulkan, on Linux), or use adapter=software."
        if wanted == "hardware"
        else "`gpu-evidence doctor` says what is missing."
    )
    return SetupError(f"adapter={wanted}: {backend} has no such adapter (found: {names}). {fix}")
