"""The syntax tree. A node spans `code[start:end]`, and nodes are compared by identity."""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct as Record


class Node(Record, eq=False):
    start: int
    end: int

    def children(self) -> list["Node"]:
        """In the order of the text."""
        found: list[Node] = []
        for field in self.__struct_fields__[2:]:
            value = getattr(self, field)
            if type(value) is list:
                found += value
            elif isinstance(value, Node) and field != "declaration":
                found.append(value)
        return found

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children())


class Literal(Node):
    text: str


class Name(Node):
    """Of a value, a function or a type. `declaration` is None for one of WGSL's own names."""

    name: str
    template: list["Expression"]
    declaration: "Named | None" = None


class Call(Node):
    callee: Name
    arguments: list["Expression"]


class Index(Node):
    base: "Expression"
    index: "Expression"


class Member(Node):
    """A struct's member, or a vector's components."""

    base: "Expression"
    name: str


class Unary(Node):
    operator: str
    operand: "Expression"


class Binary(Node):
    left: "Expression"
    operator: str
    right: "Expression"


class Parenthesized(Node):
    inner: "Expression"


Expression: TypeAlias = Literal | Name | Call | Index | Member | Unary | Binary | Parenthesized


class Attribute(Node):
    name: str
    arguments: list[Expression]


class Attributed(Node):
    attributes: list[Attribute]

    def attribute(self, name: str) -> Attribute | None:
        return next((each for each in self.attributes if each.name == name), None)


class Declaration(Attributed):
    """`keyword` is `var`, `let`, `const` or `override`. `template` is as in `var<storage>`."""

    keyword: str
    template: list[Expression]
    name: str
    type: Name | None
    value: Expression | None


class Field(Attributed):
    """A struct's member, or a function's parameter."""

    name: str
    type: Name


class Block(Attributed):
    """`inside` is the offset just after the opening brace."""

    inside: int
    statements: list[Node]


class Terminated(Node):
    """A simple statement with its semicolon. Those in the head of a `for` stand bare."""

    statement: Node


class Assignment(Node):
    """`target` is None in `_ = value`, and `value` is None for `++` and `--`."""

    target: Expression | None
    operator: str
    value: Expression | None


class CallStatement(Node):
    call: Call


class Return(Node):
    value: Expression | None


class Jump(Node):
    """`break`, `continue` or `discard`. Only `break if` has a condition."""

    keyword: str
    condition: Expression | None


class Assertion(Node):
    condition: Expression


class If(Attributed):
    condition: Expression
    then: Block
    otherwise: "If | Block | None"


class Clause(Node):
    """`default` is not among the selectors."""

    selectors: list[Expression]
    body: Block


class Switch(Attributed):
    selector: Expression
    clauses: list[Clause]


class Loop(Attributed):
    """`loop`, `while` or `for`."""

    initializer: Node | None
    condition: Expression | None
    update: Node | None
    body: Block


class Continuing(Node):
    body: Block


class Directive(Node):
    """`enable`, `requires` or `diagnostic`."""

    keyword: str
    arguments: list[Expression]


class Alias(Node):
    name: str
    type: Name


class StructDeclaration(Node):
    name: str
    members: list[Field]


class Function(Attributed):
    """`parameters_start` is the offset just after the opening parenthesis."""

    name: str
    parameters_start: int
    parameters: list[Field]
    result_attributes: list[Attribute]
    result: Name | None
    body: Block

    @property
    def stage(self) -> str | None:
        """None unless this is an entry point."""
        return next(filter(self.attribute, ("compute", "vertex", "fragment")), None)


class TranslationUnit(Node):
    declarations: list[Node]


Named: TypeAlias = Declaration | Field | Alias | StructDeclaration | Function


def without_parentheses(expression: Expression) -> Expression:
    while isinstance(expression, Parenthesized):
        expression = expression.inner
    return expression
