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

    def applied(self) -> str:
        code, pieces, position = self._module.code, [], 0
        for start, end, text in sorted(self._replacements, key=lambda edit: edit[:2]):
            pieces += [code[position:start], text]
            position = end
        return "\n".join(["".join(pieces) + code[position:], *self._appendix])
