"""A parsed shader: what it declares, what its types and constants are, and what uses what."""

import re
from collections.abc import Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

import numpy as np

from . import constants, syntax, types
from .constants import Value
from .names import resolve_names
from .syntax import Declaration, Expression, Function, Name, Named, Node
from .tokens import WgslError

Overrides = Mapping[str, float]
"""A pipeline's `constants`: by name, or by the number in `@id`."""

_VECTOR = re.compile(r"vec([234])([iufh]?)")
_MATRIX = re.compile(r"mat([234])x([234])([fh]?)")


@lru_cache(maxsize=256)
def read_module(code: str) -> "Module":
    """Raises `WgslError`. The result is shared, so leave it unchanged."""
    try:
        return Module(code)
    except RecursionError:
        raise WgslError("the shader is nested too deeply", 0) from None


class Module:
    def __init__(self, code: str) -> None:
        # Importing lark takes 30 ms, which a run with nothing to parse should not pay.
        from .parser import parse

        self.code = code
        self.unit = parse(code)
        self.declared = resolve_names(self.unit)
        self._structs: dict[Node, types.Struct] = {}
        self._mentions = {node: self._mentioned_in(node) for node in self.declared.values()}
        self._refuse_cycles()

    def text(self, node: Node) -> str:
        return self.code[node.start : node.end]

    def fresh_name(self, wish: str) -> str:
        """A name that the text holds nowhere, not even as a part of another."""
        name = f"ge_{wish}"
        while name in self.code:
            name = f"g{name}"
        return name

    def entry_points(self, stage: str) -> list[Function]:
        functions = (node for node in self.declared.values() if isinstance(node, Function))
        return [function for function in functions if function.stage == stage]

    def entry_point(self, stage: str, name: str | None) -> Function | None:
        """Without a name, the stage's only one, as in WebGPU."""
        found = [each for each in self.entry_points(stage) if name in (None, each.name)]
        return found[0] if len(found) == 1 else None

    def built_in_input(self, entry: Function, name: str) -> str | None:
        """The expression by which an entry point has `@builtin(name)`, if it does."""
        for parameter in entry.parameters:
            declaration = parameter.type.declaration
            while isinstance(declaration, syntax.Alias):
                declaration = declaration.type.declaration
            inputs = {parameter.name: parameter}
            if isinstance(declaration, syntax.StructDeclaration):
                inputs = {f"{parameter.name}.{each.name}": each for each in declaration.members}
            for expression, field in inputs.items():
                attribute = field.attribute("builtin")
                if attribute and name in map(self.text, attribute.arguments):
                    return expression
        return None

    def used_by(self, user: Named) -> list[Named]:
        """The module's declarations that `user` needs, however indirectly, and `user` itself."""
        found, waiting = {user}, [user]
        while waiting:
            fresh = self._mentions[waiting.pop()] - found
            found |= fresh
            waiting += fresh
        return sorted(found, key=lambda node: node.start)

    def variables(self, user: Named, space: str) -> list[Declaration]:
        """Those of one address space that `user` needs."""
        declarations = (node for node in self.used_by(user) if isinstance(node, Declaration))
        return [node for node in declarations if self.space(node) == space]

    def space(self, declaration: Declaration) -> str | None:
        """The address space of a `var`; `handle` for textures and samplers."""
        if declaration.keyword != "var":
            return None
        if declaration.template:
            return self.text(declaration.template[0])
        return "handle" if declaration in self._mentions else "function"

    def type_named(self, name: Expression) -> types.Type | None:
        """None if it is no type, or one such as `vec3` that lacks its template list."""
        if not isinstance(name := syntax.without_parentheses(name), Name):
            return None
        match name.declaration:
            case syntax.Alias(type=aliased):
                return self.type_named(aliased)
            case syntax.StructDeclaration() as declaration:
                return self.struct(declaration)
            case None:
                return self._built_in_type(name)
        return None

    def stored_type(self, name: Expression) -> types.Stored:
        found = self.type_named(name)
        if not isinstance(found, types.Stored):
            raise WgslError(f"`{self.text(name)}` is not a type that memory can hold", name.start)
        return found

    def struct(self, declaration: syntax.StructDeclaration) -> types.Struct:
        if declaration not in self._structs:
            members = [
                (
                    member.name,
                    self.stored_type(member.type),
                    self.number(member, "align"),
                    self.number(member, "size"),
                )
                for member in declaration.members
            ]
            self._structs[declaration] = types.lay_out(declaration.name, members)
        return self._structs[declaration]

    def number(self, node: syntax.Attributed, attribute: str) -> int | None:
        """The value of an attribute such as `@binding(2)`."""
        found = node.attribute(attribute)
        return self.integer(found.arguments[0]) if found and found.arguments else None

    def workgroup_size(self, entry: Function, overrides: Overrides) -> list[int]:
        attribute = entry.attribute("workgroup_size")
        sizes = [self.integer(size, overrides) for size in attribute.arguments] if attribute else []
        return [*sizes, 1, 1, 1][:3]

    def size_of(self, stored: types.Stored, overrides: Overrides) -> int:
        """In bytes, also for an array that an override sizes."""
        if isinstance(stored, types.Array) and stored.override_count:
            return self.integer(stored.override_count, overrides) * stored.stride
        return stored.size

    def integer(self, expression: Expression, overrides: Overrides | None = None) -> int:
        value = self.value(expression, overrides)
        if np.shape(value) != () or np.asarray(value).dtype.kind not in "iu":
            raise WgslError(f"`{self.text(expression)}` is not an integer", expression.start)
        return int(value)

    def value(self, expression: Expression, overrides: Overrides | None = None) -> Value:
        try:
            with np.errstate(all="ignore"):
                return self._evaluate(expression, overrides or {})
        except WgslError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            reason = f"`{self.text(expression)}` is not a valid constant"
            raise WgslError(reason, expression.start) from None

    def needs_override(self, expression: Expression) -> bool:
        named = (node.declaration for node in expression.walk() if isinstance(node, Name))
        return any(isinstance(node, Declaration) and node.keyword == "override" for node in named)

    def _mentioned_in(self, user: Node) -> set[Named]:
        names = (node for node in user.walk() if isinstance(node, Name))
        return {
            name.declaration
            for name in names
            if name.declaration and name.declaration is self.declared.get(name.name)
        }

    def _refuse_cycles(self) -> None:
        try:
            TopologicalSorter(self._mentions).prepare()
        except CycleError as error:
            first = error.args[1][0]
            raise WgslError(f"`{first.name}` depends on itself", first.start) from None

    def _built_in_type(self, name: Name) -> types.Type | None:
        word, template = name.name, name.template
        if word in types.SCALARS:
            return types.SCALARS[word]
        if vector := _VECTOR.fullmatch(word):
            scalar = types.SUFFIXES.get(vector[2]) or self._scalar(template)
            return types.Vector(int(vector[1]), scalar) if scalar else None
        if matrix := _MATRIX.fullmatch(word):
            scalar = types.SUFFIXES.get(matrix[3]) or self._scalar(template)
            column = types.Vector(int(matrix[2]), scalar) if scalar else None
            return types.Matrix(int(matrix[1]), column) if column else None
        if word == "atomic" and (scalar := self._scalar(template)):
            return types.Atomic(scalar)
        if word == "array" and template:
            return self._array(self.stored_type(template[0]), template[1:])
        if word == "ptr" and len(template) > 1:
            return types.Pointer(self.stored_type(template[1]), self.text(template[0]))
        if word.startswith("texture_storage") and template:
            texel_format = self.text(template[0])
            texel = {"uint": types.U32, "sint": types.I32}.get(texel_format[-4:], types.F32)
            return types.Handle(word, self.text(name), texel)
        if word.startswith("texture_") or word in ("sampler", "sampler_comparison"):
            return types.Handle(word, self.text(name), self._scalar(template) or types.F32)
        return None

    def _scalar(self, template: list[Expression]) -> types.Scalar | None:
        found = self.type_named(template[0]) if template else None
        return found if isinstance(found, types.Scalar) else None

    def _array(self, element: types.Stored, count: list[Expression]) -> types.Array:
        if not count:
            return types.Array(None, element)
        if self.needs_override(count[0]):
            return types.Array(None, element, count[0])
        if (number := self.integer(count[0])) < 1:
            raise WgslError(f"an array cannot have {number} elements", count[0].start)
        return types.Array(number, element)

    def _evaluate(self, node: Expression, overrides: Overrides) -> Value:
        operands = [
            self._evaluate(child, overrides)
            for child in (node.arguments if isinstance(node, syntax.Call) else node.children())
            if isinstance(child, Expression)
        ]
        match node:
            case syntax.Literal():
                return constants.literal_value(node.text)
            case syntax.Parenthesized():
                return operands[0]
            case syntax.Unary():
                return constants.unary(node.operator, *operands)
            case syntax.Binary():
                return constants.binary(node.operator, *operands)
            case syntax.Index():
                return operands[0][int(operands[1])]
            case syntax.Member() if isinstance(operands[0], dict):
                return operands[0][node.name]
            case syntax.Member():
                return operands[0][constants.component_indices(node.name)].squeeze()
            case syntax.Call() if target := self.type_named(node.callee):
                return constants.constructed(target, operands)
            case syntax.Call(callee=Name(name="bitcast", declaration=None, template=[name])):
                return constants.bitcast(operands[0], self.stored_type(name))
            case syntax.Call(callee=Name(declaration=None)):
                return constants.built_in(node, operands)
            case Name(declaration=Declaration(keyword="const" | "override") as declaration):
                return self._declared_value(declaration, overrides)
        raise WgslError(f"`{self.text(node)}` is not a constant", node.start)

    def _declared_value(self, declaration: Declaration, overrides: Overrides) -> Value:
        number = self.number(declaration, "id")
        key = declaration.name if number is None else str(number)
        is_given = declaration.keyword == "override" and key in overrides
        declared = self.stored_type(declaration.type) if declaration.type else None
        if is_given and declared:
            return constants.converted(overrides[key], declared)
        if not declaration.value:
            raise WgslError(f"the override `{declaration.name}` has no value", declaration.start)
        value = self._evaluate(declaration.value, overrides)
        if declared:
            return constants.converted(value, declared)
        if declaration.keyword == "override":
            value = constants.concrete(value)
        return np.asarray(overrides[key]).astype(value.dtype) if is_given else value
