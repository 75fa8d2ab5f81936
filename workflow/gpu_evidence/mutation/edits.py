"""The one-token mistakes that can be made in a WGSL text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..wgsl import syntax
from ..wgsl.module import read_module
from ..wgsl.tokens import Token, tokenize


def _both_ways(*pairs: str) -> dict[str, str]:
    halves = [pair.partition(" ")[::2] for pair in pairs]
    return dict(halves) | {b: a for a, b in halves}


_OPERATORS = _both_ways(
    "+ -", "* /", "+= -=", "*= /=", "++ --", "< <=", "> >=", "== !=", "&& ||", "& |", "&= |=",
    "<< >>", "<<= >>=", "true false", "break continue",
) | {"%": "/", "%=": "/=", "^": "|", "^=": "|="}  # fmt: skip
_BUILT_INS = _both_ways(
    "min max", "sin cos", "floor ceil", "any all", "exp exp2", "log log2", "sqrt inverseSqrt",
    "dpdx dpdy", "atomicAdd atomicSub", "atomicMin atomicMax", "atomicAnd atomicOr",
    "subgroupMin subgroupMax", "subgroupExclusiveAdd subgroupInclusiveAdd",
    "workgroupBarrier storageBarrier",
) | {"round": "floor", "trunc": "round"}  # fmt: skip
_EASILY_FORGOTTEN = ("abs", "normalize", "saturate", "fract", "transpose")
_NEXT_COMPONENT = dict(zip("xyzwrgba", "yxyzgrgb", strict=True))
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|[0-9]+)([iu]?)")


class Edit(NamedTuple):
    """The token at `offset`, which lies within the module's `declaration`, becomes `new`."""

    offset: int
    old: str
    new: str
    declaration: str


def edits(code: str) -> Iterator[Edit]:
    """At most one for a token, in the order of the text. Some of them will not compile.

    Attributes and types are left alone: a mistake there is refused, or only wastes room.
    """
    tokens = {token.start: token for token in tokenize(code)}
    for name, declared in read_module(code).declared.items():
        if isinstance(declared, syntax.Function):
            root: syntax.Node | None = declared.body
        else:
            root = declared.value if isinstance(declared, syntax.Declaration) else None
        if root:
            for offset, new in sorted(dict(_mistakes(root, tokens)).items()):
                yield Edit(offset, tokens[offset].text, new, name)


def _mistakes(node: syntax.Node, tokens: dict[int, Token]) -> Iterator[tuple[int, str]]:
    match node:
        case syntax.Name() | syntax.Attribute() | syntax.Assertion():
            return
        case syntax.Literal(text=text):
            yield node.start, _OPERATORS.get(text) or _another_number(text)
        case syntax.Unary(operator="-" | "!" | "~"):
            yield node.start, ""
        case syntax.Binary(left=left, operator=operator) if operator in _OPERATORS:
            yield _after(left.end, tokens), _OPERATORS[operator]
        case syntax.Assignment(target=syntax.Node(end=end), operator=op) if op in _OPERATORS:
            yield _after(end, tokens), _OPERATORS[op]
        case syntax.Jump(keyword="break" | "continue" as keyword, condition=None):
            yield node.start, _OPERATORS[keyword]
        case syntax.Member(name=name) if len(name) <= 4 and set(name) <= set(_NEXT_COMPONENT):
            yield node.end - len(name), _NEXT_COMPONENT[name[0]] + name[1:]
        case syntax.Call(callee=syntax.Name(name=name, declaration=None)):
            if name in _BUILT_INS or name in _EASILY_FORGOTTEN:
                yield node.start, _BUILT_INS.get(name, "")
    for child in node.children():
        yield from _mistakes(child, tokens)


def _after(offset: int, tokens: dict[int, Token]) -> int:
    while offset not in tokens:
        offset += 1
    return offset


def _another_number(text: str) -> str:
    """An integer is off by one. A float is doubled, or is 1 in place of 0."""
    if integer := _INTEGER.fullmatch(text):
        value = int(integer[1], 0)
        value += -1 if value in (0x7FFFFFFF, 0xFFFFFFFF) else 1
        return (hex(value) if "x" in text.lower() else str(value)) + integer[2]
    is_hex = "x" in text.lower()
    digits = text if is_hex and "p" not in text.lower() else text.rstrip("fh")
    number = float.fromhex(digits) if is_hex else float(digits)
    return f"{2 * number or 1.0!r}{text[len(digits) :]}"
