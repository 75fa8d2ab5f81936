"""Which of its bindings an entry point never reads, but only stores to."""

from functools import lru_cache

from . import syntax
from .module import read_module
from .tokens import WgslError

_READ_NOTHING = ("atomicStore", "textureStore", "arrayLength", "textureDimensions")


@lru_cache(maxsize=256)
def loaded_bindings(code: str, entry: str) -> dict[tuple[int, int], str] | None:
    """The variable's name for each (group, binding) that it may read. None if that is unknown."""
    try:
        module = read_module(code)
        used = module.used_by(module.declared[entry])
        nodes = [node for each in used if isinstance(each, syntax.Function) for node in each.walk()]
        stores = {_root(target) for node in nodes if (target := _only_stored_to(node))}
        names = (node for node in nodes if isinstance(node, syntax.Name) and node not in stores)
        loaded = {name.declaration for name in names}
        return {
            (module.number(each, "group") or 0, module.number(each, "binding") or 0): each.name
            for each in used
            if each in loaded and isinstance(each, syntax.Declaration) and each.attribute("binding")
        }
    except (WgslError, KeyError):
        return None


def _only_stored_to(node: syntax.Node) -> syntax.Node | None:
    if isinstance(node, syntax.Assignment) and node.operator == "=":
        return node.target
    if isinstance(node, syntax.Call) and node.callee.name in _READ_NOTHING and node.arguments:
        return node.arguments[0]
    return None


def _root(node: syntax.Node) -> syntax.Node:
    """The variable in an expression such as `&a.b[i]`."""
    match node:
        case syntax.Index(base=inner) | syntax.Member(base=inner) | syntax.Unary(operand=inner):
            return _root(inner)
        case syntax.Parenthesized(inner=inner):
            return _root(inner)
    return node
