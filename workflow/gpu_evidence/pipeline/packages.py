"""Versions of the packages that shape a result."""

import platform
from functools import cache
from importlib.metadata import distributions

from .. import __version__
from ..backends.table import BACKENDS

_SHAPING = {
    "reference": ("numpy",),
    **{name: backend.packages for name, backend in BACKENDS.items()},
    "judge": ("matplotlib", "pillow"),
}


@cache
def versions(stage: str) -> dict[str, str]:
    installed = {name: next(iter(distributions(name=name)), None) for name in _SHAPING[stage]}
    found = {name: package.version for name, package in installed.items() if package}
    return {"gpu-evidence": __version__, "python": platform.python_version(), **found}
