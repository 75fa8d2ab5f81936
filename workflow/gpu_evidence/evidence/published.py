"""`published.json`: someone's figures, to be reproduced."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from .documents import read_json


class PublishedFigure(Struct, forbid_unknown_fields=True):
    """A misspelt `tolerance` would turn the comparison off, so no other key is allowed."""

    id: str
    value: Any
    kind: str = "deterministic"
    meaning: str = ""
    tolerance: float | None = None
    replay_tolerance: float | None = None
    standard_error: Any = None

    @property
    def allowed(self) -> float | None:
        """The absolute tolerance; None if the figure is only there to be looked at."""
        return self.replay_tolerance if self.tolerance is None else self.tolerance

    @property
    def required(self) -> bool:
        return self.allowed is not None and self.kind != "device"


class _Published(Struct):
    figures: list[PublishedFigure]


def read_published(folder: Path) -> list[PublishedFigure]:
    path = folder / "published.json"
    return read_json(path, _Published).figures if path.is_file() else []
