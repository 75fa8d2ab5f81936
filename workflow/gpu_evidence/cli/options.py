"""What several commands take."""

import re
from pathlib import Path

from ..errors import SetupError

EVIDENCE = Path("evidence")


def percentage(option: str, text: str) -> float:
    """The sign is required: a bare 0.05 could mean 5% or 0.05%."""
    if not (match := re.fullmatch(r"\s*(\d+(?:[.,]\d+)?)\s*%\s*", text)):
        raise SetupError(f"{option} takes a percentage with its sign, such as 5%, not {text!r}")
    return float(match[1].replace(",", ".")) / 100
