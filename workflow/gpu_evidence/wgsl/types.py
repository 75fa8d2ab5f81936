"""WGSL's types, and how they lie in memory. `str` spells a type as WGSL does."""

from typing import TypeAlias

from msgspec import Struct as Record

from .syntax import Expression


def round_up(multiple: int, number: int) -> int:
    return -(-number // multiple) * multiple


class Scalar(Record, frozen=True):
    """`dtype` is NumPy's name for it."""

    name: str
    dtype: str
    size: int

    def __str__(self) -> str:
        return self.name

    @property
    def alignment(self) -> int:
        return self.size


BOOL = Scalar("bool", "bool", 4)
I32 = Scalar("i32", "int32", 4)
U32 = Scalar("u32", "uint32", 4)
F32 = Scalar("f32", "float32", 4)
F16 = Scalar("f16", "float16", 2)
ABSTRACT_INT = Scalar("AbstractInt", "int64", 8)
ABSTRACT_FLOAT = Scalar("AbstractFloat", "float64", 8)
SCALARS = {scalar.name: scalar for scalar in (BOOL, I32, U32, F32, F16)}
SUFFIXES = {"i": I32, "u": U32, "f": F32, "h": F16}


class Atomic(Record, frozen=True):
    scalar: Scalar
    size: int = 4
    alignment: int = 4

    def __str__(self) -> str:
        return f"atomic<{self.scalar}>"


class Vector(Record, frozen=True):
    count: int
    element: Scalar

    def __str__(self) -> str:
        return f"vec{self.count}<{self.element}>"

    @property
    def stride(self) -> int:
        return self.element.size

    @property
    def size(self) -> int:
        return self.count * self.stride

    @property
    def alignment(self) -> int:
        return round_up(2, self.count) * self.stride


class Matrix(Record, frozen=True):
    """`count` columns, each an `element`."""

    count: int
    element: Vector

    def __str__(self) -> str:
        return f"mat{self.count}x{self.element.count}<{self.element.element}>"

    @property
    def stride(self) -> int:
        return self.element.alignment

    @property
    def size(self) -> int:
        return self.count * self.stride

    @property
    def alignment(self) -> int:
        return self.element.alignment


class Array(Record, frozen=True):
    """`count` is None if the size is set at run time, or by `override_count` with the pipeline."""

    count: int | None
    element: "Stored"
    override_count: Expression | None = None

    def __str__(self) -> str:
        return f"array<{self.element}{f', {self.count}' if self.count else ''}>"

    @property
    def stride(self) -> int:
        return round_up(self.element.alignment, self.element.size)

    @property
    def size(self) -> int:
        """Of one element if the count is not known, as in WebGPU's smallest binding size."""
        return (self.count or 1) * self.stride

    @property
    def alignment(self) -> int:
        return self.element.alignment


class Member(Record, frozen=True):
    name: str
    type: "Stored"
    offset: int


class Struct(Record, frozen=True):
    name: str
    members: tuple[Member, ...]
    size: int
    alignment: int

    def __str__(self) -> str:
        return self.name

    def member(self, name: str) -> Member | None:
        return next((member for member in self.members if member.name == name), None)


class Pointer(Record, frozen=True):
    target: "Stored"
    space: str = ""
    """Known only where the type is spelt out."""


class Handle(Record, frozen=True):
    """A texture or a sampler. `spelling` is `name` with its template list."""

    name: str
    spelling: str
    texel: Scalar
    """What a texture is read as."""

    @property
    def dimensions(self) -> int:
        """How many numbers `textureDimensions` gives."""
        return 1 if "1d" in self.name else 3 if "3d" in self.name else 2


Indexable: TypeAlias = Vector | Matrix | Array
Stored: TypeAlias = Scalar | Atomic | Vector | Matrix | Array | Struct
Type: TypeAlias = Stored | Pointer | Handle


def lay_out(name: str, members: list[tuple[str, Stored, int | None, int | None]]) -> Struct:
    """Each member is its name, its type, and its `@align` and `@size` if it has them."""
    placed, end, alignment = [], 0, 1
    for member_name, member_type, align, size in members:
        offset = round_up(align or member_type.alignment, end)
        placed.append(Member(member_name, member_type, offset))
        end = offset + (size or member_type.size)
        alignment = max(alignment, align or member_type.alignment)
    return Struct(name, tuple(placed), round_up(alignment, end), alignment)
