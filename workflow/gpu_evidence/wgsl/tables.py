"""Lark's tables for the grammar. Building them takes longer than a whole check, so they ship.

`python -m gpu_evidence.wgsl.tables` writes them anew.
"""

import json
from pathlib import Path
from typing import Any

import lark

GRAMMAR = Path(__file__).with_name("grammar.lark")
TABLES = Path(__file__).with_name("tables.json")


def load_parser(transformer: object) -> lark.Lark:
    stored = json.loads(TABLES.read_bytes(), object_hook=_with_integer_keys)
    # Lark's stored form may change from one of its releases to the next.
    if stored["lark"] != lark.__version__:
        return build_parser(transformer)
    parser: lark.Lark = lark.Lark._load_from_dict(  # type: ignore[no-untyped-call]
        stored["data"], stored["memo"], transformer=transformer
    )
    return parser


def build_parser(transformer: object = None) -> lark.Lark:
    return lark.Lark(
        GRAMMAR.read_text(),
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=transformer,
    )


def write_tables() -> None:
    data, memo = build_parser().memo_serialize([lark.lexer.TerminalDef, lark.grammar.Rule])
    stored = {"lark": lark.__version__, "grammar": GRAMMAR.read_text(), "data": data, "memo": memo}
    TABLES.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def _with_integer_keys(mapping: dict[str, Any]) -> dict[Any, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}


if __name__ == "__main__":
    write_tables()
