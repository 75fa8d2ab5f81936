"""The parts of an experiment's README that pages and the report show."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import SetupError


@dataclass(frozen=True)
class Readme:
    title: str
    sections: dict[str, str]
    """Markdown by `##` heading, in lower case."""

    @property
    def question(self) -> str:
        return self.sections.get("question", "")


def read_readme(folder: Path, name: str) -> Readme:
    path = folder / "README.md"
    try:
        text = path.read_text("utf-8-sig") if path.is_file() else ""
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8: save it again in that encoding") from None
    head, *rest = re.split(r"^##[ \t]+(.*?)[ \t:#]*$", text, flags=re.MULTILINE)
    title = re.search(r"^#[ \t]+(.+)$", head, re.MULTILINE)
    sections = {h.lower(): body.strip() for h, body in zip(rest[::2], rest[1::2], strict=True)}
    return Readme(title[1].strip() if title else name, sections)
