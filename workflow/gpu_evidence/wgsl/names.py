"""Points each name in a syntax tree at its declaration."""

from collections import ChainMap

from . import syntax
from .syntax import Named, Node

Scope = ChainMap[str, Named]

_ATTRIBUTES_OF_PLAIN_WORDS = ("builtin", "diagnostic", "interpolate")


def resolve_names(unit: syntax.TranslationUnit) -> dict[str, Named]:
    """Sets `Name.declaration` throughout, and returns what the module declares."""
    declared = {node.name: node for node in unit.declarations if isinstance(node, Named)}
    for node in unit.declarations:
        if not isinstance(node, syntax.Directive):
            _resolve(node, ChainMap({}, declared))
    return declared


def _resolve(node: Node, scope: Scope) -> None:
    if isinstance(node, syntax.Name):
        node.declaration = scope.get(node.name)
    elif isinstance(node, syntax.Attribute) and node.name in _ATTRIBUTES_OF_PLAIN_WORDS:
        return
    elif isinstance(node, syntax.Block | syntax.Loop):
        scope = scope.new_child()
    for child in node.children():
        if isinstance(node, syntax.Function) and child is node.body:
            scope = scope.new_child({parameter.name: parameter for parameter in node.parameters})
        _resolve(child, scope)
    # A local name is visible only after its declaration, so `let x = x + 1` means an outer `x`.
    if isinstance(node, syntax.Declaration):
        scope[node.name] = node
