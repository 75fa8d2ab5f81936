"""Text in, syntax tree out."""

import re
from functools import cache
from typing import Any

import lark
from msgspec import Struct

from . import syntax
from .syntax import Expression, Node
from .tables import load_parser
from .tokens import WgslError, tokenize

_LOOSEST_FIRST = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {op: rank for rank, row in enumerate(_LOOSEST_FIRST) for op in row.split()}

Parts = list[Any]
"""What a rule matched, in order. An optional part that is missing leaves None for each item."""


def parse(code: str) -> syntax.TranslationUnit:
    """Raises `WgslError` at the first token that does not fit."""
    state: Any = _parser().parse_interactive("").parser_state
    for token in tokenize(code):
        is_fixed = token.kind in ("symbol", "keyword")
        terminal = _terminal(token.text) if is_fixed else token.kind.upper()
        try:
            state.feed_token(_Leaf(terminal, token.text, token.start, token.end))
        except lark.UnexpectedToken:
            raise WgslError(f"unexpected `{token.text}`", token.start) from None
    try:
        declarations = state.feed_token(lark.Token("$END", ""), is_end=True)
    except lark.UnexpectedToken:
        raise WgslError("the text ends too early", len(code.rstrip())) from None
    return syntax.TranslationUnit(0, len(code), declarations)


@cache
def _parser() -> lark.Lark:
    return load_parser(TreeBuilder())


@cache
def _terminal(text: str) -> str:
    """The grammar's name for a keyword or a symbol."""
    for terminal in _parser().terminals:
        pattern = terminal.pattern
        if pattern.value == text or (pattern.type == "re" and re.fullmatch(pattern.value, text)):
            return terminal.name
    raise KeyError(text)


class _Leaf(Struct, gc=False):
    """A token, with the `type` that lark looks for."""

    type: str
    text: str
    start: int
    end: int


class _Template(Struct):
    arguments: list[Expression]
    end: int


def _nodes(parts: Parts) -> Parts:
    return [part for part in parts if isinstance(part, Node)]


def _span(parts: Parts) -> tuple[int, int]:
    present = [part for part in parts if part]
    first = present[0][0] if isinstance(present[0], list) else present[0]
    return first.start, present[-1].end


class TreeBuilder:
    """Lark calls the method that is named after a rule when it has matched that rule."""

    start = fields = attributes = expressions = staticmethod(_nodes)

    def directive(self, parts: Parts) -> Node:
        (arguments,) = (part for part in parts if isinstance(part, list))
        return syntax.Directive(*_span(parts), parts[0].text, arguments)

    def attributed(self, parts: Parts) -> Any:
        attributes, declaration = parts
        declaration.start, declaration.attributes = _span(parts)[0], attributes
        return declaration

    def alias(self, parts: Parts) -> Node:
        _, name, _, aliased = parts
        return syntax.Alias(*_span(parts), name.text, aliased)

    def struct(self, parts: Parts) -> Node:
        _, name, _, members, _ = parts
        return syntax.StructDeclaration(*_span(parts), name.text, members)

    def function(self, parts: Parts) -> Node:
        attributes, _, name, opening, parameters, _, _, result_attributes, result, body = parts
        start, end = _span(parts)
        signature: Parts = [opening.end, parameters or [], result_attributes or [], result, body]
        return syntax.Function(start, end, attributes, name.text, *signature)

    def field(self, parts: Parts) -> Node:
        attributes, name, _, declared = parts
        return syntax.Field(*_span(parts), attributes, name.text, declared)

    def attribute(self, parts: Parts) -> Node:
        _, name, _, arguments, _ = parts
        return syntax.Attribute(*_span(parts), name.text, arguments or [])

    def variable(self, parts: Parts) -> Node:
        _, template, name, _, declared, _, value = parts
        arguments = template.arguments if template else []
        return syntax.Declaration(*_span(parts), [], "var", arguments, name.text, declared, value)

    def value(self, parts: Parts) -> Node:
        keyword, name, _, declared, _, value = parts
        return syntax.Declaration(*_span(parts), [], keyword.text, [], name.text, declared, value)

    def assertion(self, parts: Parts) -> Node:
        return syntax.Assertion(*_span(parts), parts[1])

    def block(self, parts: Parts) -> Node:
        return syntax.Block(*_span(parts), parts[0], parts[1].end, _nodes(parts))

    def terminated(self, parts: Parts) -> Node:
        return syntax.Terminated(*_span(parts), parts[0])

    def assignment(self, parts: Parts) -> Node:
        target, operator, value = parts
        return syntax.Assignment(*_span(parts), target, operator.text, value)

    def step(self, parts: Parts) -> Node:
        target, operator = parts
        return syntax.Assignment(*_span(parts), target, operator.text, None)

    def phony(self, parts: Parts) -> Node:
        return syntax.Assignment(*_span(parts), None, "=", parts[2])

    def call_statement(self, parts: Parts) -> Node:
        return syntax.CallStatement(*_span(parts), parts[0])

    def return_statement(self, parts: Parts) -> Node:
        return syntax.Return(*_span(parts), parts[1])

    def jump(self, parts: Parts) -> Node:
        return syntax.Jump(*_span(parts), parts[0].text, None)

    def break_if(self, parts: Parts) -> Node:
        return syntax.Jump(*_span(parts), "break", parts[2])

    def if_statement(self, parts: Parts) -> Node:
        attributes, _, condition, then, _, otherwise = parts
        return syntax.If(*_span(parts), attributes, condition, then, otherwise)

    def switch(self, parts: Parts) -> Node:
        selector, *clauses = _nodes(parts)
        return syntax.Switch(*_span(parts), parts[0], selector, clauses)

    def clause(self, parts: Parts) -> Node:
        *selectors, body = _nodes(parts)
        return syntax.Clause(*_span(parts), selectors, body)

    def loop(self, parts: Parts) -> Node:
        attributes, _, body = parts
        return syntax.Loop(*_span(parts), attributes, None, None, None, body)

    def continuing(self, parts: Parts) -> Node:
        return syntax.Continuing(*_span(parts), parts[1])

    def for_loop(self, parts: Parts) -> Node:
        attributes, _, _, initializer, _, condition, _, update, _, body = parts
        return syntax.Loop(*_span(parts), attributes, initializer, condition, update, body)

    def while_loop(self, parts: Parts) -> Node:
        attributes, _, condition, body = parts
        return syntax.Loop(*_span(parts), attributes, None, condition, None, body)

    def expression(self, parts: Parts) -> Node:
        """Operands and operators alternate. An operator waits until a looser one follows."""
        operands: list[Expression] = [parts[0]]
        waiting: list[str] = []

        def apply_down_to(precedence: int) -> None:
            while waiting and _PRECEDENCE[waiting[-1]] >= precedence:
                right, left = operands.pop(), operands.pop()
                operands.append(syntax.Binary(left.start, right.end, left, waiting.pop(), right))

        for operator, operand in zip(parts[1::2], parts[2::2], strict=True):
            apply_down_to(_PRECEDENCE[operator.text])
            waiting.append(operator.text)
            operands.append(operand)
        apply_down_to(0)
        return operands[0]

    def prefixed(self, parts: Parts) -> Node:
        operator, operand = parts
        return syntax.Unary(operator.start, operand.end, operator.text, operand)

    def literal(self, parts: Parts) -> Node:
        (token,) = parts
        return syntax.Literal(token.start, token.end, token.text)

    def parenthesized(self, parts: Parts) -> Node:
        opening, inner, closing = parts
        return syntax.Parenthesized(opening.start, closing.end, inner)

    def index(self, parts: Parts) -> Node:
        base, _, index, closing = parts
        return syntax.Index(base.start, closing.end, base, index)

    def member(self, parts: Parts) -> Node:
        base, _, name = parts
        return syntax.Member(base.start, name.end, base, name.text)

    def call(self, parts: Parts) -> Node:
        callee, _, arguments, closing = parts
        return syntax.Call(callee.start, closing.end, callee, arguments or [])

    def name(self, parts: Parts) -> Node:
        name, template = parts
        if template:
            return syntax.Name(name.start, template.end, name.text, template.arguments)
        return syntax.Name(name.start, name.end, name.text, [])

    def template(self, parts: Parts) -> _Template:
        _, arguments, closing = parts
        return _Template(arguments, closing.end)
