"""WGSL text: from files or a string, with a template's values and a control's patch."""

import os
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from string import Template

import numpy as np

from ..errors import unknown
from .located import Resource

experiment_folder: ContextVar[Path | None] = ContextVar("experiment_folder", default=None)
"""Set while an experiment's code runs."""


@dataclass(frozen=True)
class ShaderPart:
    path: Path | None
    """None for a shader that was given as a string."""
    text: str


@dataclass(frozen=True, eq=False)
class Shader(Resource):
    """WGSL from `files`, joined in order, and then from the string `code`. Either may be left out.

    Paths are relative to the experiment's folder; outside an experiment, to the Python file that
    names them. Errors and strict's findings name the line where you wrote it.

    With `values` the text is a template, in which each `${name}` is replaced. A value without a
    placeholder is an error, and so is the reverse. `patch` then replaces texts that each occur
    exactly once, so that a control can plant a bug without a switch in the real shader.
    """

    files: str | Path | Sequence[str | Path] = ()
    _: KW_ONLY
    code: str = ""
    values: Mapping[str, object] = field(default_factory=dict)
    patch: Mapping[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The WGSL that is compiled."""
        return "".join(part.text for part in self.parts())

    def parts(self) -> list[ShaderPart]:
        """The same, file by file."""
        names = [self.files] if isinstance(self.files, str | Path) else self.files
        paths: list[Path | None] = list(dict.fromkeys(map(self._find, names)))
        texts = [path.read_text("utf-8-sig") for path in paths if path]
        if self.code:
            paths.append(None)
            texts.append(self.code)
        if not texts:
            raise ValueError("a shader needs `files` or `code`")
        texts = [text.rstrip("\n") + "\n" for text in texts]
        texts = _patched(_filled(texts, self.values), self.patch)
        return [ShaderPart(path, text) for path, text in zip(paths, texts, strict=True)]

    def _find(self, name: str | Path) -> Path:
        if "\n" in str(name) or "{" in str(name):
            raise ValueError("this looks like WGSL and not like a file's name: pass it as `code=`")
        # A notebook's cell has no folder of its own.
        author = Path(self.origin[0])
        in_a_file = author.is_file() and "ipykernel" not in author.parent.name
        home = experiment_folder.get() or (author.parent if in_a_file else Path.cwd())
        path = Path(os.path.normpath(home.absolute() / name))
        if not path.is_file():
            shaders = (file.name for file in home.glob("*.wgsl"))
            raise ValueError(unknown("shader file", str(name), shaders))
        return path


class _Placeholders(Template):
    """Only `${name}` counts, so that a comment may hold a dollar sign."""

    pattern = r"\$\{\s*(?P<braced>\w+)\s*\}|(?P<named>(?!))|(?P<escaped>(?!))|(?P<invalid>(?!))"  # type: ignore[assignment]


def _filled(texts: list[str], values: Mapping[str, object]) -> list[str]:
    if not values:
        return texts
    names = _Placeholders("".join(texts)).get_identifiers()
    if unused := sorted(values.keys() - set(names)):
        raise ValueError(unknown("placeholder", unused[0], names))
    if missing := [name for name in names if name not in values]:
        raise ValueError(f"`values` lacks {', '.join(missing)}, which the template needs")
    spelt = {name: _as_wgsl(value) for name, value in values.items()}
    return [_Placeholders(text).substitute(spelt) for text in texts]


def _as_wgsl(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(_as_wgsl, value))
    return str(value)


def _patched(texts: list[str], patch: Mapping[str, str]) -> list[str]:
    for old, new in patch.items():
        if (count := sum(text.count(old) for text in texts)) != 1:
            raise ValueError(f"the patch {old!r} must match once, not {count} times")
        texts = [text.replace(old, new) for text in texts]
    return texts
