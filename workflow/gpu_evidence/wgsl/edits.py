"""Changes to a shader's text that leave every line at its number, for the compiler's messages."""

from . import syntax
from .module import Module


class Edits:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._replacements: list[tuple[int, int, str]] = []
        self._appendix: list[str] = []

    def insert(self, offset: int, text: str) -> None:
        self._replacements.append((offset, offset, text))

    def replace(self, node: syntax.Node, text: str) -> None:
        """`text` is one line."""
        line_breaks = "\n" * self._module.text(node).count("\n")
        self._replacements.append((node.start, node.end, text + line_breaks))

    def append(self, declaration: str) -> None:
        """The order of a module's declarations does not matter, so new ones go last."""
        self._appendix.append(declaration)

    def built_in(self, entry: syntax.Function, name: str, type_name: str) -> str:
        """An expression for one of an entry point's built-in inputs, added if it is missing."""
        for parameter in entry.parameters:
            if self._is_built_in(parameter, name):
                return parameter.name
            declaration = parameter.type.declaration
            while isinstance(declaration, syntax.Alias):
                declaration = declaration.type.declaration
            if isinstance(declaration, syntax.StructDeclaration):
                for member in declaration.members:
                    if self._is_built_in(member, name):
                        return f"{parameter.name}.{member.name}"
        added = self._module.fresh_name(name)
        self.insert(entry.parameters_start, f"@builtin({name}) {added}: {type_name}, ")
        return added

    def applied(self) -> str:
        code, pieces, position = self._module.code, [], 0
        for start, end, text in sorted(self._replacements, key=lambda edit: edit[:2]):
            pieces += [code[position:start], text]
            position = end
        return "\n".join(["".join(pieces) + code[position:], *self._appendix])

    def _is_built_in(self, field: syntax.Field, name: str) -> bool:
        attribute = field.attribute("builtin")
        return attribute is not None and name in map(self._module.text, attribute.arguments)
