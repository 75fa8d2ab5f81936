"""Which part of which variable an expression means, followed through pointers."""

from msgspec import Struct as Record

from . import constants, syntax, types
from .inference import Inference
from .module import Module
from .syntax import Declaration, Expression, Name
from .tokens import WgslError


class Step(Record, frozen=True):
    """From `container` into a part of it: `member` by its name, or else the element at `index`."""

    container: types.Indexable | types.Struct
    member: str = ""
    index: Expression | None = None

    @property
    def member_offset(self) -> int:
        """In bytes; 0 for an element."""
        if isinstance(self.container, types.Struct):
            return next(each.offset for each in self.container.members if each.name == self.member)
        if self.member:
            return constants.component_indices(self.member)[0] * self.container.stride
        return 0


class Path(Record, frozen=True):
    """`root` is a variable's name, a parameter's, or an expression that yields a value."""

    root: Expression
    steps: tuple[Step, ...] = ()

    @property
    def variable(self) -> Declaration | None:
        declaration = self.root.declaration if isinstance(self.root, Name) else None
        is_variable = isinstance(declaration, Declaration) and declaration.keyword == "var"
        return declaration if isinstance(declaration, Declaration) and is_variable else None


def is_path(expression: Expression) -> bool:
    """Whether it names, picks from or points to something, and computes nothing."""
    if isinstance(expression, syntax.Unary):
        return expression.operator in "&*"
    return isinstance(expression, Name | syntax.Index | syntax.Member)


def pointer_in(declaration: syntax.Named | None) -> Expression | None:
    """The value of a `let` that holds a pointer."""
    if not isinstance(declaration, Declaration) or declaration.keyword != "let":
        return None
    value = syntax.without_parentheses(declaration.value) if declaration.value else None
    takes_address = isinstance(value, syntax.Unary) and value.operator == "&"
    copies_pointer = isinstance(value, Name) and pointer_in(value.declaration)
    return value if takes_address or copies_pointer else None


def path_of(expression: Expression, inference: Inference) -> Path:
    match expression := syntax.without_parentheses(expression):
        case Name() if pointer := pointer_in(expression.declaration):
            return path_of(pointer, inference)
        case syntax.Unary(operator="&" | "*"):
            return path_of(expression.operand, inference)
        case syntax.Index() | syntax.Member():
            base, container = path_of(expression.base, inference), inference.behind(expression.base)
            if not isinstance(container, types.Indexable | types.Struct):
                raise WgslError("this has no parts", expression.base.start)
            if isinstance(expression, syntax.Index):
                return Path(base.root, (*base.steps, Step(container, index=expression.index)))
            return Path(base.root, (*base.steps, Step(container, member=expression.name)))
    return Path(expression)


def spell(path: Path, module: Module, indices: dict[Step, int], depth: int | None = None) -> str:
    """The first `depth` steps as WGSL, with numbers for those indices that are known."""
    text = module.text(path.root)
    for step in path.steps[:depth]:
        if step.index:
            text += f"[{indices.get(step, module.text(step.index))}]"
        else:
            text += f".{step.member}"
    return " ".join(text.split())
