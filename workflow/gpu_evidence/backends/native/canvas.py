"""Stands in for a page's canvases, with a texture each."""

from typing import Any

FORMAT = "bgra8unorm"


class Canvas:
    def __init__(self, label: str, size: list[int]) -> None:
        self._label, self._size = label, size

    def configure(
        self, device: Any, format: str, usage: int, view_formats: Any = (), **display: Any
    ) -> None:
        """`display` says how a page would show it, and there is no page."""
        self._texture = device.create_texture(
            label=self._label,
            size=self._size,
            format=format,
            usage=usage,
            view_formats=view_formats,
        )

    def get_current_texture(self) -> Any:
        return self._texture


class Page:
    def get_context(self, label: str, size: list[int]) -> Canvas:
        return Canvas(label, size)
