"""The type of any expression in a valid shader. A reference has the type of what it refers to."""

import re

from . import constants, syntax, types
from .module import Module
from .syntax import Declaration, Expression, Name
from .tokens import WgslError
from .types import BOOL, F32, I32, U32, Array, Handle, Matrix, Pointer, Scalar, Type, Vector

_CONVERSION_ORDER = (types.ABSTRACT_INT, types.ABSTRACT_FLOAT, *types.SCALARS.values())
_CONCRETE = {types.ABSTRACT_INT: I32, types.ABSTRACT_FLOAT: F32}
_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_FIXED_RESULTS: dict[str, Type] = {
    r"all|any|subgroup(All|Any|Elect)": BOOL,
    r"arrayLength|pack\d.*|dot4U8Packed|textureNum.*": U32,
    r"dot4I8Packed": I32,
    r"unpack2x16.*": Vector(2, F32),
    r"unpack4x8.*|textureGatherCompare": Vector(4, F32),
    r"unpack4xI8": Vector(4, I32),
    r"unpack4xU8|subgroupBallot": Vector(4, U32),
}
_LIKE_FIRST_ARGUMENT = re.compile(r"extractBits|insertBits|ldexp|subgroup.*|quad.*")
_NEVER_CONSTANT = re.compile(r"(atomic|texture|subgroup|quad|dpd|fwidth|workgroup|arrayLength).*")


def scalar_of(of: Type) -> Scalar:
    while isinstance(of, Vector | Matrix | Array):
        of = of.element
    return of if isinstance(of, Scalar) else BOOL


def with_scalar(shape: Type, scalar: Scalar) -> Type:
    """The same shape, made of another scalar."""
    match shape:
        case Scalar():
            return scalar
        case Vector():
            return Vector(shape.count, scalar)
        case Matrix():
            return Matrix(shape.count, Vector(shape.element.count, scalar))
        case Array() if isinstance(element := with_scalar(shape.element, scalar), types.Stored):
            return Array(shape.count, element, shape.override_count)
    return shape


def concrete(of: Type) -> Type:
    scalar = scalar_of(of)
    return with_scalar(of, _CONCRETE.get(scalar, scalar))


def common(candidates: list[Type]) -> Type:
    """What the operands of a component-wise operation turn into."""
    shape = next((each for each in candidates if not isinstance(each, Scalar)), candidates[0])
    return with_scalar(shape, max(map(scalar_of, candidates), key=_CONVERSION_ORDER.index))


class Inference:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._types: dict[Expression, Type] = {}

    def is_constant(self, expression: Expression) -> bool:
        """Whether it is a const expression, which the compiler works out."""
        return not any(map(_varies, expression.walk()))

    def type_of(self, expression: Expression) -> Type:
        """Raises `WgslError` for what it does not know."""
        if expression not in self._types:
            if not (found := self._infer(expression)):
                text = self._module.text(expression)
                raise WgslError(f"the type of `{text}` is not known", expression.start)
            self._types[expression] = found
        return self._types[expression]

    def behind(self, expression: Expression) -> Type:
        """The type of the value, or for a pointer, of what it points to."""
        found = self.type_of(expression)
        return found.target if isinstance(found, Pointer) else found

    def _infer(self, node: Expression) -> Type | None:
        match node:
            case syntax.Literal():
                return constants.literal_type(node.text)
            case Name(declaration=Declaration(type=Name() as named) | syntax.Field(type=named)):
                return self._module.type_named(named)
            case Name(declaration=Declaration(keyword=keyword, value=value)) if value:
                return self.type_of(value) if keyword == "const" else concrete(self.type_of(value))
            case syntax.Parenthesized():
                return self.type_of(node.inner)
            case syntax.Unary(operator="&"):
                target = self.type_of(node.operand)
                return Pointer(target) if isinstance(target, types.Stored) else None
            case syntax.Unary():
                return self.behind(node.operand)
            case syntax.Binary():
                return self._binary(node)
            case syntax.Index() if isinstance(base := self.behind(node.base), types.Indexable):
                return base.element if self.is_constant(node.index) else concrete(base.element)
            case syntax.Member():
                return _member(self.behind(node.base), node.name)
            case syntax.Call(callee=Name(declaration=syntax.Function(result=result))):
                return self._module.type_named(result) if result else None
            case syntax.Call():
                return self._module.type_named(node.callee) or self._built_in(node)
        return None

    def _binary(self, node: syntax.Binary) -> Type:
        left, right = self.type_of(node.left), self.type_of(node.right)
        if node.operator in ("<<", ">>"):
            return left if self.is_constant(node.right) else concrete(left)
        result = common([left, right])
        if node.operator in _COMPARISONS:
            return with_scalar(result, BOOL)
        match node.operator, left, right:
            case "*", Matrix(element=column), Matrix(count=count):
                return with_scalar(Matrix(count, column), scalar_of(result))
            case "*", Matrix(element=column), Vector():
                return with_scalar(column, scalar_of(result))
            case "*", Vector(), Matrix(count=count):
                return Vector(count, scalar_of(result))
        return result

    def _built_in(self, call: syntax.Call) -> Type | None:
        name = call.callee.name
        for pattern, result in _FIXED_RESULTS.items():
            if re.fullmatch(pattern, name):
                return result
        if name == "bitcast" and call.callee.template:
            return self._module.type_named(call.callee.template[0])
        arguments = [self.behind(argument) for argument in call.arguments]
        if name.startswith("texture"):
            handles = [each for each in arguments if isinstance(each, Handle)]
            return _texture_result(name, handles[0]) if handles else None
        found = _result(name, arguments or [types.ABSTRACT_INT])
        return found if not found or self.is_constant(call) else concrete(found)


def _varies(node: syntax.Node) -> bool:
    match node:
        case Name(declaration=Declaration(keyword=keyword)):
            return keyword != "const"
        case Name(declaration=None):
            return bool(_NEVER_CONSTANT.match(node.name))
        case Name():
            return isinstance(node.declaration, syntax.Field | syntax.Function)
    return False


def _member(base: Type, name: str) -> Type | None:
    if isinstance(base, Vector):
        return base.element if len(name) == 1 else Vector(len(name), base.element)
    member = base.member(name) if isinstance(base, types.Struct) else None
    return member.type if member else None


def _texture_result(name: str, texture: Handle) -> Type:
    if name == "textureDimensions":
        return U32 if texture.dimensions == 1 else Vector(texture.dimensions, U32)
    if "depth" in texture.name and name != "textureGather":
        return F32
    return Vector(4, texture.texel)


def _result(name: str, arguments: list[Type]) -> Type | None:
    """Of a constructor without a template list, or of a function whose result follows its input."""
    first, shared = arguments[0], common(arguments)
    if isinstance(first, types.Atomic):
        if name == "atomicCompareExchangeWeak":
            return _result_struct(old_value=first.scalar, exchanged=BOOL)
        return first.scalar
    if vector := re.fullmatch(r"vec(\d)", name):
        return Vector(int(vector[1]), scalar_of(shared))
    if matrix := re.fullmatch(r"mat(\d)x(\d)", name):
        return Matrix(int(matrix[1]), Vector(int(matrix[2]), scalar_of(shared)))
    match name:
        case "array":
            return Array(len(arguments), shared) if isinstance(shared, types.Stored) else None
        case "dot" | "length" | "distance" | "determinant":
            return scalar_of(shared)
        case "select":
            return common(arguments[:2])
        case "transpose" if isinstance(first, Matrix):
            return Matrix(first.element.count, Vector(first.count, first.element.element))
        case "frexp":
            return _result_struct(fract=concrete(first), exp=with_scalar(first, I32))
        case "modf":
            return _result_struct(fract=concrete(first), whole=concrete(first))
    if _LIKE_FIRST_ARGUMENT.fullmatch(name):
        return first
    if name in constants.FLOAT_FUNCTIONS and scalar_of(shared) == types.ABSTRACT_INT:
        return with_scalar(shared, types.ABSTRACT_FLOAT)
    return shared


def _result_struct(**members: Type) -> types.Struct:
    stored = ((name, each) for name, each in members.items() if isinstance(each, types.Stored))
    return types.lay_out("result", [(name, each, None, None) for name, each in stored])
