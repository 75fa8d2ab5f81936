"""Strict JSON with sorted keys."""

from pathlib import Path
from typing import TypeVar

import msgspec

from ..errors import SetupError

Document = TypeVar("Document")

LARGEST_JSON_BYTES = 16 << 20


def write_json(path: Path, document: object) -> None:
    text = msgspec.json.format(msgspec.json.encode(document, order="sorted"), indent=1)
    path.write_bytes(text + b"\n")


def read_json(path: Path, kind: type[Document]) -> Document:
    with path.open("rb") as file:
        return parse_json(file.read(LARGEST_JSON_BYTES + 1), kind, path)


def parse_json(text: bytes, kind: type[Document], origin: object) -> Document:
    if len(text) > LARGEST_JSON_BYTES:
        raise SetupError(f"{origin}: over the limit of {LARGEST_JSON_BYTES >> 20} MiB for JSON")
    try:
        return msgspec.json.decode(text.decode("utf-8-sig"), type=kind)
    except RecursionError:
        raise SetupError(f"{origin}: nested too deeply") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        newer = " (written by a newer gpu-evidence?)" if "$.format" in str(error) else ""
        raise SetupError(f"{origin}: {error}{newer}") from None
