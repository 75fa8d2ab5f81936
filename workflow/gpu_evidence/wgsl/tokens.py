"""Splits WGSL into tokens, and tells the `<` of a template list from less-than."""

import re
from typing import Literal

from msgspec import Struct

KEYWORDS = frozenset(
    {"alias", "break", "case", "const", "const_assert", "continue", "continuing", "default"}
    | {"diagnostic", "discard", "else", "enable", "false", "fn", "for", "if", "let", "loop"}
    | {"override", "requires", "return", "struct", "switch", "true", "var", "while"}
)

Kind = Literal["name", "keyword", "number", "symbol", "template_start", "template_end"]

_LINE_BREAKS = r"\n\v\f\r\x85\u2028\u2029"
_BLANK = rf" \t\u200e\u200f{_LINE_BREAKS}"
_LETTER = rf"[^\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f{_BLANK}]"
_TOKEN = re.compile(
    rf"""(?: [{_BLANK}]+ | //[^{_LINE_BREAKS}]* )*+
    (?: (?P<comment> /\* )
      | (?P<number> 0[xX] [0-9a-fA-F]* \.? [0-9a-fA-F]* (?: [pP][+-]?[0-9]+ [fh]? | [iu] )?
                  | (?: [0-9]+ \.? [0-9]* | \.[0-9]+ ) (?: [eE][+-]?[0-9]+ )? [iufh]? )
      | (?P<name> {_LETTER}+ )
      | (?P<symbol> -> | \+\+ | -- | && | \|\| | (?: << | >> | [-+*/%&|^<>=!] ) =?
                  | [()\[\]{{}},;:.@~] )
      | (?P<end> \Z )
      | (?P<stray> . )
    )""",
    re.VERBOSE,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_ENDS_EXPRESSION = {";", "{", ":", "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<="}


class WgslError(ValueError):
    """Text that is not WGSL, or that makes no sense as WGSL. `offset` is where."""

    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


class Token(Struct, eq=False, gc=False):
    """`text` is `code[start:end]`."""

    kind: Kind
    text: str
    start: int
    end: int


def line_of(code: str, offset: int) -> int:
    """Counted from 1, as editors count."""
    return code.count("\n", 0, offset) + 1


def tokenize(code: str) -> list[Token]:
    """All tokens in order, without comments."""
    tokens: list[Token] = []
    templates = _TemplateLists()
    position = 0
    while True:
        found = _TOKEN.match(code, position)
        assert found is not None
        group = found.lastgroup or ""
        start, position = found.span(group)
        text = found[group]
        if group == "symbol":
            token = Token("symbol", text, start, position)
            templates.see(token, tokens[-1] if tokens else None)
            position = token.end
            tokens.append(token)
        elif group == "name":
            if not text.isidentifier():
                raise WgslError(f"{text!r} is not a name", start)
            is_keyword = text in KEYWORDS and not (tokens and tokens[-1].text == "@")
            kind: Kind = "symbol" if text == "_" else "keyword" if is_keyword else "name"
            tokens.append(Token(kind, text, start, position))
        elif group == "number":
            tokens.append(Token("number", text, start, position))
        elif group == "comment":
            position = _comment_end(code, start)
        elif group == "end":
            return _split_double_minus(tokens)
        else:
            raise WgslError(f"unexpected character {text!r}", start)


class _TemplateLists:
    """The specification's template list discovery, a symbol at a time."""

    def __init__(self) -> None:
        self._depth = 0
        self._candidates: list[tuple[Token, int]] = []

    def see(self, symbol: Token, previous: Token | None) -> None:
        """May change the kind of this and an earlier token, and cuts `>>` or `>=` to `>`."""
        text, candidates = symbol.text, self._candidates
        if text in ("(", "["):
            self._depth += 1
        elif text in (")", "]"):
            self._forget_this_depth()
            self._depth = max(0, self._depth - 1)
        elif text in _ENDS_EXPRESSION:
            self._depth = 0
            candidates.clear()
        elif text in ("&&", "||"):
            self._forget_this_depth()
        elif text == "<" and previous and (previous.kind == "name" or previous.text == "var"):
            candidates.append((symbol, self._depth))
        if text[0] == ">" and candidates and candidates[-1][1] == self._depth:
            candidates.pop()[0].kind = "template_start"
            symbol.kind, symbol.text, symbol.end = "template_end", ">", symbol.start + 1

    def _forget_this_depth(self) -> None:
        while self._candidates and self._candidates[-1][1] >= self._depth:
            self._candidates.pop()


def _comment_end(code: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(code, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    raise WgslError("this comment never ends", start)


def _split_double_minus(tokens: list[Token]) -> list[Token]:
    """`--` decrements only at the end of a statement: `a--b` is `a - (-b)`."""
    for index in reversed(range(len(tokens) - 1)):
        token = tokens[index]
        if token.text == "--" and tokens[index + 1].text not in (";", ")"):
            halves = [Token("symbol", "-", at, at + 1) for at in (token.start, token.start + 1)]
            tokens[index : index + 1] = halves
    return tokens
