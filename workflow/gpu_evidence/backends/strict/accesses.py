"""Finds every access to memory that an entry point makes, and passes it through a function.

`a[i].b[j] = v` becomes `a[ge__hold1(u32(i))].b[ge__hold2(u32(j))] = ge__access3(v)`, and a load is
wrapped whole. Each of these functions returns its argument, so everything is still evaluated once
and in its order. An index is held in a private variable, where it stays for as long as a pointer
made from it can be used, since WGSL has no recursion.
"""

from dataclasses import dataclass
from itertools import count
from typing import Literal

from ...wgsl import syntax, types
from ...wgsl.inference import common, concrete, scalar_of, with_scalar
from ...wgsl.references import Path, Step, is_path, path_of, pointer_in
from ...wgsl.syntax import Expression, Name, Node
from ...wgsl.tokens import WgslError
from .built_ins import guard_built_in
from .rewrite import Rewrite
from .texels import guard_texel

Action = Literal["reads", "writes", "stores to", "updates", "loads"]
"""The last three are `atomicStore`, a read-modify-write, and a load that cannot race."""

BARRIERS = {
    "workgroupBarrier": "workgroup",
    "storageBarrier": "storage",
    "textureBarrier": "handle",
}
"""The address space that each orders. Textures are in `handle`."""


@dataclass(eq=False)
class Access:
    function: str
    action: Action
    path: Path
    node: Expression
    carried: types.Type
    """The type that passes through `function`."""
    barrier: bool = False
    is_texel: bool = False


def held(step: Step) -> str:
    """The private variable that has the step's index."""
    assert step.index
    return f"ge__index{step.index.start}"


class AccessFinder:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite, self._edits, self._inference = rewrite, rewrite.edits, rewrite.inference
        self._numbers = count()
        self.accesses: list[Access] = []
        self.holds: set[Expression] = set()
        """The indices that are held."""

    def visit(self, node: Node) -> None:
        match node:
            case syntax.Declaration() if pointer := pointer_in(node):
                self._visit_path(pointer)
            case syntax.Assignment(target=target) if target:
                self._assignment(node, target)
            case syntax.Jump(keyword="discard"):
                self._edits.insert(node.start, "ge__hand_over(); ")
            case syntax.Call():
                self._call(node)
            case _ if isinstance(node, Expression) and is_path(node):
                self._load(node)
            case _:
                for child in node.children():
                    self.visit(child)

    def is_shared(self, path: Path) -> bool:
        """Whether other invocations may write to it."""
        if not (variable := path.variable):
            return False
        words = set(map(self._rewrite.module.text, variable.template))
        return bool(words & {"workgroup", "read_write"})

    def _texel(self, call: syntax.Call) -> None:
        """For races, a texture that may be written counts as an array of texels."""
        image, coordinates, *_ = call.arguments
        texture, root = self._inference.type_of(image), syntax.without_parentheses(image)
        assert isinstance(texture, types.Handle)
        path, access = Path(root, (Step(types.Array(None, types.U32), index=coordinates),)), None
        if "write" in texture.spelling and path.variable:
            action: Action = "reads" if call.callee.name == "textureLoad" else "writes"
            access = self._add(action, path, call, types.U32)
            access.is_texel = True
        elif "write" in texture.spelling:
            self._rewrite.leave_unchecked(call, "races on a texture that is a parameter")
        guard_texel(self._rewrite, call, self.visit, access.function if access else None)

    def _load(self, expression: Expression) -> None:
        access = None
        if path := self._followed(expression):
            loaded = self._inference.type_of(expression)
            if not isinstance(loaded, types.Pointer):
                access = self._add("reads", path, expression, concrete(loaded))
        self._open(access, expression)
        self._visit_path(expression)
        self._close(access, expression)

    def _assignment(self, node: syntax.Assignment, target: Expression) -> None:
        access = None
        if path := self._followed(target):
            access = self._add("writes", path, target, self._operand_type(node, target))
        self._visit_path(target)
        if node.value:
            self._pass_through(access, node.value)
        elif access:
            operator = syntax.Node(node.end - len(node.operator), node.end)
            self._edits.replace(operator, f" {node.operator[0]}= {access.function}(1)")

    def _operand_type(self, node: syntax.Assignment, target: Expression) -> types.Type:
        stored = self._inference.type_of(target)
        if node.operator == "=" or not node.value:
            return stored
        if node.operator in ("<<=", ">>="):
            return with_scalar(stored, types.U32)
        operand = self._inference.type_of(node.value)
        return with_scalar(operand, scalar_of(common([stored, operand])))

    def _call(self, call: syntax.Call) -> None:
        name = "" if call.callee.declaration else call.callee.name
        if name in BARRIERS:
            self._edits.replace(call.callee, f"ge__{name}")
        elif name == "arrayLength":
            self._visit_path(call.arguments[0])
        elif name.startswith("atomic") or name == "workgroupUniformLoad":
            self._call_on_pointer(call)
        elif name in ("textureLoad", "textureStore"):
            self._texel(call)
        else:
            if name:
                guard_built_in(self._rewrite, call)
            for argument in call.arguments:
                self.visit(argument)

    def _call_on_pointer(self, call: syntax.Call) -> None:
        pointer, *operands = call.arguments
        name, path = call.callee.name, path_of(pointer, self._inference)
        target = self._inference.behind(pointer)
        carried = target.scalar if isinstance(target, types.Atomic) else target
        if operands:
            access = self._add(
                "stores to" if name == "atomicStore" else "updates", path, call, carried
            )
            self._visit_path(pointer)
            for operand in operands[:-1]:
                self.visit(operand)
            self._pass_through(access, operands[-1])
        else:
            access = self._add("loads", path, call, carried)
            access.barrier = name == "workgroupUniformLoad"
            self._open(access, call)
            self._visit_path(pointer)
            self._close(access, call)

    def _followed(self, expression: Expression) -> Path | None:
        """The path, if there is something to check about it."""
        try:
            if not self._may_matter(expression):
                return None
            path = path_of(expression, self._inference)
        except WgslError as error:
            self._rewrite.leave_unchecked(expression, str(error))
            return None
        return path if self.is_shared(path) or any(map(self._needs_check, path.steps)) else None

    def _may_matter(self, expression: Expression) -> bool:
        """Most paths have no index and start at a local name, and need no types to say so."""
        match expression:
            case syntax.Index():
                return True
            case syntax.Member(base=inner) | syntax.Parenthesized(inner=inner):
                return self._may_matter(inner)
            case syntax.Unary(operator="*", operand=inner):
                return isinstance(inner, syntax.Unary) or self._may_matter(inner)
            case syntax.Unary(operator="&", operand=inner):
                return self._may_matter(inner)
            case Name():
                return bool(pointer_in(expression.declaration)) or self.is_shared(Path(expression))
        return False

    def _needs_check(self, step: Step) -> bool:
        """The compiler has checked a constant index, if it knew the size."""
        if not step.index or isinstance(step.container, types.Struct):
            return False
        return step.container.count is None or not self._inference.is_constant(step.index)

    def _visit_path(self, expression: Expression) -> None:
        """Holds the indices along a path, and visits what they and its root are computed from."""
        match expression:
            case syntax.Index(base=base, index=index):
                self._visit_path(base)
                path = self._followed(expression)
                if path and self._needs_check(path.steps[-1]):
                    self.holds.add(index)
                    self._edits.insert(index.start, f"ge__hold{index.start}(u32(")
                    self.visit(index)
                    self._edits.insert(index.end, "))")
                else:
                    self.visit(index)
            case syntax.Member(base=inner) | syntax.Parenthesized(inner=inner):
                self._visit_path(inner)
            case syntax.Unary(operator="&" | "*"):
                self._visit_path(expression.operand)
            case Name():
                pass
            case _:
                self.visit(expression)

    def _add(self, action: Action, path: Path, node: Expression, carried: types.Type) -> Access:
        access = Access(f"ge__access{next(self._numbers)}", action, path, node, carried)
        self.accesses.append(access)
        return access

    def _pass_through(self, access: Access | None, value: Expression) -> None:
        self._open(access, value)
        self.visit(value)
        self._close(access, value)

    def _open(self, access: Access | None, around: Node) -> None:
        if access:
            self._edits.insert(around.start, f" {access.function}(")

    def _close(self, access: Access | None, around: Node) -> None:
        if access:
            self._edits.insert(around.end, ")")
